import { t } from "@vscode/l10n";
import { type Data, type DataList, type DataObject, type Gap, type Path, Unknown } from "../data";
import { field, isGiven, isHole, isList, isObject, isTemplate } from "../data";
import { Moved, fix, set } from "../edits";
import { type Report, type Rule, show, showAny } from "../rule";
import { positionsWhere } from "../sift";

/** By MIME subtype, with the other names that the same formats go by. */
const FORMATS = {
  image_url: { kind: "image", accepted: /^(p?jpe?g|(x-)?png|gif|webp|(x-(ms-)?)?bmp|hei[cf])$/ },
  video_url: {
    kind: "video",
    accepted: /^(mp4|mpe?g|mov|quicktime|avi|(x-)?msvideo|(x-)?flv|webm|(x-ms-)?wmv|3gpp?)$/,
  },
};
/** In a computed URL the subtype may be only partly known, so only a whole one counts. */
const WHOLE_SUBTYPE = /^(svg\+xml|tiff|avif|x-icon|vnd\.microsoft\.icon|pdf|x-matroska)$/;

export const invalidContentPart: Rule = {
  id: "invalid-content-part",
  summary: () => t("A content part of a type, a format or an address that Kimi does not read."),
  scope: "moonshot",
  check({ chain: { messages } }, report) {
    for (const position of positionsWhere(messages, hasOtherParts)) {
      const message = messages[position];
      if (!isObject(message) || !isList(message.content)) continue;
      if (message.role === "tool" && isPlainData(message.content)) {
        report(notParts(["messages", position, "content"]));
        continue;
      }
      message.content.forEach((part, index) => {
        if (isText(part)) return;
        const fault = faultOf(part, ["messages", position, "content", index]);
        if (fault) report(fault);
      });
    }
  },
};

function hasOtherParts(message: Data | Gap): boolean {
  return isObject(message) && isList(message.content) && !message.content.every(isText);
}

function isText(part: Data | Gap): boolean {
  return isObject(part) && part.type === "text" && typeof part.text === "string";
}

function error(path: Path, message: string, fixes?: Report["fixes"]): Report {
  return { severity: "error", at: { path }, message, fixes };
}

/** A list in which nothing resembles a part, such as the rows that a tool returned. */
function isPlainData(content: DataList): boolean {
  const mayBePart = (item: Data | Gap) =>
    isHole(item) ||
    isTemplate(item) ||
    ["type", "text", "image_url", "video_url"].some((key) => field(item, key) !== undefined);
  return content.length > 0 && !content.some(mayBePart);
}

function notParts(path: Path): Report {
  const message = t("Kimi reads an array in content as parts, and this one holds plain data. Send it as JSON text.");
  return error(path, message, () => [fix(t("Stringify {0}", "content"), { op: "stringify", path })]);
}

function faultOf(part: Data | Gap, path: Path): Report | undefined {
  if (isHole(part) || isTemplate(part)) return undefined;
  if (!isObject(part)) {
    const message = t('A content part is an object with a type, and this is {0}. Use a "text" part.', showAny(part));
    const wrap = () => [fix(t("Make it a text part"), set(path, { type: "text", text: new Moved(path) }))];
    return error(path, message, typeof part === "string" ? wrap : undefined);
  }
  const type = field(part, "type");
  if (type instanceof Unknown) return undefined;
  if (type === "image_url" || type === "video_url") return mediaFault(part, type, path);
  if (type === "text") {
    if (!isGiven(part.text)) return undefined;
    return error([...path, "text"], t("The text of a part must be a string, not {0}.", showAny(part.text)));
  }
  const typePath = [...path, "type"];
  // Reasoning is also text, and must not become part of the answer.
  const holdsText = part.text !== undefined && (type == null || type === "input_text" || type === "output_text");
  const meant = holdsText ? "text" : ["image_url", "video_url"].find((key) => part[key] !== undefined);
  return error(
    typePath,
    type == null
      ? t('This content part has no type. Use "text", "image_url" or "video_url".')
      : t('Kimi refuses content parts of the type {0}. It reads "text", "image_url" and "video_url".', showAny(type)),
    () => (meant === undefined ? [] : [fix(t("Use the type {0}", show(meant)), set(typePath, meant))]),
  );
}

function mediaFault(part: DataObject, type: keyof typeof FORMATS, partPath: Path): Report | undefined {
  const media = field(part, type);
  const url = isObject(media) ? field(media, "url") : media;
  const path = isObject(media) ? [...partPath, type, "url"] : [...partPath, type];
  if (typeof url !== "string" && !(url instanceof Unknown))
    return error(path, t("This part has no address. Give {0} a url.", type));

  const isComputed = url instanceof Unknown;
  const start = (isComputed ? url.knownText : url).slice(0, 200).toLowerCase();
  if (/^https?:\/\//.test(start)) {
    return error(
      path,
      t(
        "Kimi does not fetch {0}. Send the file as a base64 data: URL, or upload it and use its ms:// address.",
        show(url),
      ),
    );
  }
  const [, kind, subtype = "", parameters] = /^data:(\w+)\/([\w.+-]+)([^,]*),/.exec(start) ?? [];
  if (kind === undefined) {
    if (isComputed || start.length < 5 || /^(data:|ms:\/\/)/.test(start) || isTemplate(url)) return undefined;
    return error(path, t("{0} is neither a base64 data: URL nor an ms:// address. Use one of the two.", show(url)));
  }
  // The server may look at the bytes, so a type that names no format proves nothing.
  if (subtype === "octet-stream" || (isComputed && !WHOLE_SUBTYPE.test(subtype))) return undefined;
  const expected = FORMATS[type];
  if (kind !== expected.kind || !expected.accepted.test(subtype)) {
    const mime = `${kind}/${subtype}`;
    return error(
      path,
      type === "image_url"
        ? t("Kimi does not read {0} as an image. Use JPEG, PNG, GIF, WebP, BMP, HEIC or HEIF.", mime)
        : t("Kimi does not read {0} as a video. Use MP4, MPEG, MOV, AVI, FLV, WebM, WMV or 3GPP.", mime),
    );
  }
  if (parameters?.endsWith(";base64")) return undefined;
  return error(path, t('This data: URL is not marked as base64. Write ";base64," before the data.'));
}
