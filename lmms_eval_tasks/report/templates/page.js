"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const LETTERS = "ABCD";

// Text always goes in as text nodes, never as markup.
function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function confusion(section, board) {
  const select = section.querySelector("select");
  select.append(...board.models.map((name, index) => new Option(name, index)));
  const columns = [...data.primitives, "nothing"];
  select.onchange = () => {
    const { primitives, mistaken_for: mistakes } = board.diagnoses[select.value];
    const rows = data.primitives.map((truth) => {
      const { recall, support } = primitives[truth];
      const cells = columns.map((named) => {
        const count = named === truth ? Math.round(recall * support) : (mistakes[truth]?.[named] ?? 0);
        const share = support ? count / support : 0;
        const cell = element("td", `${named === truth ? "" : "miss"} ${share > 0.6 ? "hot" : ""}`, count || "");
        cell.style.setProperty("--heat", share);
        return cell;
      });
      return element("tr", "", element("th", "", truth), ...cells);
    });
    const headings = ["", ...columns].map((name) => element("th", "", element("span", "", name)));
    const head = element("thead", "", element("tr", "", ...headings));
    section.querySelector("table").replaceChildren(head, element("tbody", "", ...rows));
  };
  select.onchange();
}

function showCase(section, board, item) {
  const find = (selector) => section.querySelector(selector);
  const clip = data.clips[`${board.hash}/${item.id}`];
  find("video").hidden = !clip;
  if (clip) find("video").src = `data:video/mp4;base64,${clip}`;
  find(".id").textContent = clip ? item.id : `${item.id} (its clip is not in this page)`;
  const cue = item.cue ? `\nCue: ${item.cue.join(", ") || "unknown"}` : "";
  find(".gold").textContent = `Gold: ${item.labels.join(", ")}${cue}`;
  const option = (text, index) =>
    element("li", LETTERS[index] === data.texts[item.gold] ? "right" : "", `(${LETTERS[index]}) ${text}`);
  find(".options").replaceChildren(...item.options.map(option));
  const rows = item.replies.map(([parsed, reply], model) => {
    const right = parsed === item.gold;
    const answer = element("td", right ? "right" : "wrong", `${right ? "✓" : "✗"} ${data.texts[parsed] || "no answer"}`);
    const text = element("td", "", element("div", "reply", data.texts[reply]));
    return element("tr", "", element("td", "", board.models[model]), answer, text);
  });
  find("tbody").replaceChildren(...rows);
}

function browser(section, board) {
  const [show, model, primitive] = section.querySelectorAll("select");
  model.append(...board.models.map((name, index) => new Option(`Errors of ${name}`, index)));
  primitive.append(...data.primitives.map((name) => new Option(name)));
  const isWrong = (item) => ([parsed]) => parsed !== item.gold;
  const kinds = {
    errors: (item) => item.replies.some(isWrong(item)),
    disagree: (item) => new Set(item.replies.map(([parsed]) => parsed)).size > 1,
    "all-wrong": (item) => item.replies.every(isWrong(item)),
    all: () => true,
  };
  let place = 0;
  function move(step) {
    const items = board.items
      .filter(kinds[show.value])
      .filter((item) => !model.value || isWrong(item)(item.replies[model.value]))
      .filter((item) => !primitive.value || item.labels.includes(primitive.value));
    place = step && items.length ? (place + step + items.length) % items.length : 0;
    section.querySelector(".place").textContent = items.length ? `${place + 1} of ${items.length}` : "no clips";
    section.querySelector(".case").hidden = !items.length;
    if (items.length) showCase(section, board, items[place]);
  }
  for (const select of [show, model, primitive]) select.onchange = () => move(0);
  section.querySelector(".previous").onclick = () => move(-1);
  section.querySelector(".next").onclick = () => move(1);
  move(0);
}

const tabs = document.querySelectorAll("nav button");
const pages = document.querySelectorAll("main");
function showBoard(chosen) {
  pages.forEach((page, index) => (page.hidden = index !== chosen));
  tabs.forEach((tab, index) => tab.setAttribute("aria-pressed", index === chosen));
}
pages.forEach((page, index) => {
  page.querySelectorAll(".confusion").forEach((section) => confusion(section, data.boards[index]));
  page.querySelectorAll(".browser").forEach((section) => browser(section, data.boards[index]));
  tabs[index].onclick = () => showBoard(index);
});
showBoard(0);
