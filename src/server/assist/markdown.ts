/** A user's text inside Markdown stays text: it can open no link and load no image. */
export function code(text: string): string {
  return `\`${text.replace(/\s+/g, " ").replaceAll("`", "'")}\``;
}
