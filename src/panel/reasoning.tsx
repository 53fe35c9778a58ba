import { t } from "@vscode/l10n";
import { Icon } from "./controls";
import { Text } from "./text";

export function Reasoning({ text }: { text: string }) {
  if (text === "") return null;
  return (
    <details class="reasoning" open>
      <summary>
        <Icon name="chevron-right" /> {t("Reasoning")}
      </summary>
      <Text text={text} />
    </details>
  );
}
