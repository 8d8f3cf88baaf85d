// A run's conversation: which stretch of the story is shown, and following it as it grows.

import { get } from "./api.js";
import { bringIntoView, fill, h } from "./dom.js";
import { Story } from "./story.js";
import { toast } from "./updating.js";

// A reader who is further behind than this many events starts again from the last few hundred.
const CATCH_UP = 1000;
const NEAR_PX = 80;

const dropsContent = (record) => record.type.startsWith("stream.");

function hasEndInView(element) {
  const { bottom } = element.getBoundingClientRect();
  return bottom > 0 && bottom < innerHeight + NEAR_PX;
}

/** Scrolls down, never up, until the element's end is in view. */
export function showEnd(element) {
  scrollBy(0, Math.max(0, element.getBoundingClientRect().bottom + 24 - innerHeight));
}

export function conversation(panel) {
  let records = [];
  let story, isFollowing;

  function retell(id) {
    story = new Story(id);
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

  /** The page follows only a reader who is at the end, and never while a card could be pressed. */
  function addLater(later) {
    const scrolls = hasEndInView(panel) && !document.querySelector("main .pending:not(.decided)");
    for (const record of later) {
      records.push(record);
      story.add(record);
    }
    if (scrolls) showEnd(panel);
  }

  return async ({ id, version }, isLatest) => {
    const after = records.at(-1)?.version;
    if (isFollowing && isLatest && version - after < CATCH_UP) {
      const later = (await get("story", { id, after })).records;
      if (!later.some(dropsContent)) return addLater(later);
      version = later.at(-1).version;
    }
    ({ records } = await get("story", { id, upto: version }));
    isFollowing = isLatest;
    retell(id);
    if (!isLatest) bringIntoView(story.element.lastElementChild);
  };
}
