import { launchBrowser } from "../../test/editor/workbench.mts";
import { openPage } from "../../test/panel/page.mts";
import { REPLY_SHAPES, longJournal, longReply } from "../../test/panel/workloads.mts";
import { count, median } from "../timing.mts";

export const title = "The panel's page, in Chromium";

export async function* measure({ scales }) {
  const browser = await launchBrowser();
  async function played(input, setUp, batches, runs) {
    const results = [];
    while (results.length < runs) {
      const panel = await openPage(browser);
      await panel.play(setUp);
      results.push(await panel.play(batches));
      await panel.page.close();
    }
    const longest = median(results.map(({ longTasks }) => Math.max(0, ...longTasks)));
    const note = longest === 0 ? "no task over 50 ms" : `longest task ${Math.round(longest)} ms`;
    return { input, ours: median(results.map(({ milliseconds }) => milliseconds)), note };
  }
  for (const scale of scales) {
    for (const shape of scale === 1 ? REPLY_SHAPES : REPLY_SHAPES.slice(0, 1)) {
      const [opening, ...reply] = longReply(100_000 * scale, shape);
      yield await played(
        `A reply of ${count(100_000 * scale)} tokens, 200 a frame: ${shape}`,
        [opening],
        reply,
        scale > 1 ? 1 : 3,
      );
    }
  }
  for (const rounds of scales.map((scale) => 1000 * scale))
    yield await played(`Opening a journal of ${count(rounds)} rounds`, [], longJournal(rounds), 3);
  await browser.close();
}
