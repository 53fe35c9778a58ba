import { Unknown } from "../../src/lint/data";
import { asks, kimi, result, user } from "../support/messages";
import { accepts, reports } from "./cases";

describe("invalid-content-part", () => {
  const part = (value) => kimi([user([value])]);
  const image = (url) => part({ type: "image_url", image_url: { url } });
  const computed = (known) => new Unknown("url", [], {}, known);

  reports("invalid-content-part", {
    "rows as a tool result, once": [kimi([user(), asks("a"), result("a", [{ n: 1 }, { n: 2 }])]), "error 2.content"],
    "a web address": [image("https://example.com/a.png"), "error url"],
    "a bare one": [part({ type: "video_url", video_url: "http://example.com/a.mp4" }), "error video_url"],
    "a computed one": [image(computed("https://example.com/.png")), "error url"],
    "a path": [image("./cat.png"), "error url"],
    SVG: [image("data:image/svg+xml;base64,PHN2Zz4="), "error url"],
    "computed SVG": [image(computed("data:image/svg+xml;base64,")), "error url"],
    "a PDF as an image": [image("data:application/pdf;base64,JVBE"), "error url"],
    "a video as an image": [image("data:video/mp4;base64,AAAA"), "error url"],
    "data that is not base64": [image("data:image/png,AAAA"), "error url"],
    "no address": [part({ type: "image_url" }), "error image_url"],
    audio: [part({ type: "input_audio", input_audio: {} }), "error type"],
    "the Responses API's text": [
      part({ type: "input_text", text: "Hi" }),
      "error type",
      part({ type: "text", text: "Hi" }),
    ],
    "a bare string": [part("Hi"), "error content.0", part({ type: "text", text: "Hi" })],
  });
  accepts({
    ...Object.fromEntries(
      ["jpeg", "jpg", "png", "gif", "webp", "bmp", "heic", "heif"].map((name) => [
        name,
        image(`data:image/${name};base64,AAAA`),
      ]),
    ),
    ...Object.fromEntries(
      ["mp4", "mpeg", "mov", "quicktime", "avi", "x-flv", "mpg", "webm", "wmv", "3gpp"].map((name) => [
        name,
        part({ type: "video_url", video_url: `data:video/${name};base64,AAAA` }),
      ]),
    ),
    "an upload": image("ms://d4f0"),
    "a computed format": image(computed("data:image/x-;base64,")),
    "a template": image("{{image}}"),
  });
});
