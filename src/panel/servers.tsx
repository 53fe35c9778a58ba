/** What the MCP servers offer, with each tool that the model sees under another name or not at all. */
import { t } from "@vscode/l10n";
import type { McpServer } from "../timeline/events";
import { Icon, Note, RuleLink } from "./controls";

export function Servers({ servers }: { servers: readonly McpServer[] }) {
  return (
    <>
      {servers.map(({ name: server, tools }) => {
        const offered = tools.filter(({ disabled }) => !disabled);
        return (
          <div class="message server">
            <details>
              <summary>
                <Icon name="chevron-right" />{" "}
                {t("MCP server {0}: {1} of {2} tools offered", server, offered.length, tools.length)}
              </summary>
              <ul>
                {offered.map(({ name, alias, readOnly }) => (
                  <li>
                    <span class="code">{alias ?? name}</span>{" "}
                    <span class="muted">{readOnly ? t("reads") : t("writes")}</span>
                  </li>
                ))}
              </ul>
            </details>
            {tools.map(({ name, alias, disabled }) =>
              disabled ? (
                <Note level="warning">
                  {t("{0} is disabled.", name)} {disabled.message} <RuleLink rule={disabled.rule} />
                </Note>
              ) : (
                alias !== undefined && (
                  <Note icon="arrow-swap">
                    {t("{0} is offered as {1}, because its own name is not valid or is taken.", name, alias)}
                  </Note>
                )
              ),
            )}
          </div>
        );
      })}
    </>
  );
}
