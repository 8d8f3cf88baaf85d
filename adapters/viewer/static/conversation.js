// The conversation tab: which stretch of the story is shown, and following it as it grows.

import { get } from "./api.js";
import { bringIntoView, fill, h } from "./dom.js";
import { Story } from "./story.js";
import { toast } from "./updating.js";

// A reader who is further behind than this many events starts again from the last few hundred.
const CATCH_UP = 1000;

const isAtBottom = () => scrollY > 0 && innerHeight + scrollY > document.body.scrollHeight - 80;

export function conversation(panel) {
  let records = [];
  let story, isFollowing;

  function retell(id) {
    story = new Story();
    records.forEach((record) => story.add(record));
    const onclick = (event) => addEarlier(id, event.target);
    const earlier = h("button.earlier", { onclick }, "Show earlier events");
    fill(panel, records[0]?.version > 1 && earlier, story.element);
  }

  async function addEarlier(id, button) {
    try {
      const found = await get("story", { id, upto: records[0].version - 1 });
      if (!button.isConnected) return; // The story was told anew meanwhile.
      const fromBottom = document.body.scrollHeight - scrollY;
      records = [...found.records, ...records];
      retell(id);
      scrollTo(0, document.body.scrollHeight - fromBottom);
    } catch (error) {
      if (button.isConnected) toast(error.message);
    }
  }

  async function addLater(id) {
    const found = await get("story", { id, after: records.at(-1).version });
    const scrolls = panel.isConnected && isAtBottom();
    for (const record of found.records) {
      records.push(record);
      story.add(record);
    }
    if (scrolls) scrollTo(0, document.body.scrollHeight);
  }

  return async ({ id, version }, isLatest) => {
    if (isFollowing && isLatest && version - records.at(-1).version < CATCH_UP) return addLater(id);
    ({ records } = await get("story", { id, upto: version }));
    isFollowing = isLatest;
    retell(id);
    if (!isLatest) bringIntoView(story.element.lastElementChild);
  };
}
