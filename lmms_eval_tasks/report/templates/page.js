// The address holds the whole view. A control only changes the address, and `show` draws what that says.
const data = JSON.parse(document.getElementById("data").textContent);
const pages = [...document.querySelectorAll("main")];
const currentView = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const address = (view) => `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`;
const NO_FILTERS = { show: "all", model: "", primitive: "", named: "", search: "", clip: "" };

// Stepping through clips and typing replace the last address, so that Back undoes a choice and not a keystroke.
function go(changes, method = "pushState") {
  history[method](null, "", address({ ...currentView(), ...changes }));
  show();
}

// Text always goes in as text nodes, never as markup.
function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

// The filters

function repliesTo(item, board) {
  return board.models.map((model, index) => {
    const [answer, named] = data.readings[item.readings[index]];
    return { model, answer, named, right: answer === item.gold, text: data.replies[item.replies[index]] };
  });
}

// Whether the confusion matrix counts the reply in this row and column. With no column: anywhere off the diagonal.
function isInCell(item, reply, row, column) {
  const missed = !reply.named.includes(row);
  const instead = reply.named.filter((name) => !item.labels.includes(name));
  if (!item.labels.includes(row)) return false;
  if (column === row) return !missed;
  return missed && (!column || (instead.length ? instead : ["nothing"]).includes(column));
}

function matches(item, board, view) {
  const replies = repliesTo(item, board);
  const chosen = replies.filter((reply) => !view.model || reply.model === view.model);
  const isShown = {
    errors: chosen.some((reply) => !reply.right),
    disagree: new Set(replies.map((reply) => reply.answer)).size > 1,
    "all-wrong": replies.every((reply) => !reply.right),
    all: true,
  };
  return (
    item.name.toLowerCase().includes(view.search.trim().toLowerCase()) &&
    isShown[view.show] &&
    (!view.primitive || chosen.some((reply) => isInCell(item, reply, view.primitive, view.named)))
  );
}

// The browser

function drawBrowser(section, board, view) {
  const find = (selector) => section.querySelector(selector);
  const items = board.items.filter((item) => matches(item, board, view));
  const place = Math.max(0, items.findIndex((item) => item.name === view.clip));
  const move = (step) => go({ clip: items.at((place + step) % items.length).name }, "replaceState");
  find(".previous").onclick = () => move(-1);
  find(".next").onclick = () => move(1);
  find(".previous").disabled = find(".next").disabled = find(".case").hidden = !items.length;
  find("[name=named]").disabled = !view.primitive;
  find(".place").textContent = items.length ? `${place + 1} of ${items.length}` : "no clips";
  find(".lost").hidden = !view.clip || items[place]?.name === view.clip;
  if (items.length) drawCase(find, board, items[place], view.model);
}

function drawCase(find, board, item, chosen) {
  find(".player").hidden = item.video === null;
  find(".no-video").hidden = item.video !== null;
  if (item.video !== null) play(find, data.videos[item.video], board.frames);
  find(".id").textContent = item.name;
  const cue = item.cue ? `\nCue: ${item.cue.join(", ") || "unknown"}` : "";
  find(".gold").textContent = `Gold: ${item.labels.join(", ")}${cue}`;
  const option = (text) => element("li", text.startsWith(`(${item.gold})`) ? "right" : "", text);
  find(".options").replaceChildren(...item.options.map(option));
  const replies = repliesTo(item, board).sort((a, b) => (b.model === chosen) - (a.model === chosen));
  const row = ({ model, right, answer, text }) => {
    const verdict = element("td", right ? "right" : "wrong", `${right ? "✓" : "✗"} ${answer}`);
    return element("tr", "", element("th", "", model), verdict, element("td", "", element("div", "reply", text)));
  };
  find("tbody").replaceChildren(...replies.map(row));
}

// A video lasts a second, whatever its number of frames.
function play(find, base64, frames) {
  const video = find("video");
  const frame = () => Math.min(frames - 1, Math.floor(video.currentTime * frames));
  const step = (by) => {
    video.pause();
    video.currentTime = (((frame() + by + frames) % frames) + 0.5) / frames;
  };
  video.onplay = video.onpause = video.onseeked = video.onloadeddata = () => {
    find(".pause").textContent = video.paused ? "Play" : "Pause";
    find(".frame").textContent = video.paused ? `frame ${frame() + 1} of ${frames}` : "";
  };
  find(".pause").onclick = video.onclick = () => (video.paused ? video.play() : video.pause());
  find(".back").onclick = () => step(-1);
  find(".forward").onclick = () => step(1);
  video.src = `data:video/mp4;base64,${base64}`;
}

// The confusion matrix

function drawMatrix(section, board, { matrix: model }) {
  const { primitives, mistaken_for: mistakes } = board.diagnoses[board.models.indexOf(model)];
  const percent = (share) => (share === null ? "" : (100 * share).toFixed(1));
  const rows = data.primitives.map((primitive) => {
    const { hits, support, precision, recall } = primitives[primitive];
    const cells = [...data.primitives, "nothing"].map((named) => {
      const count = named === primitive ? hits : mistakes[primitive]?.[named];
      if (!count) return element("td", "");
      const cell = element("td", named === primitive ? "" : "miss", element("button", "", count));
      cell.style.setProperty("--heat", count / support);
      cell.firstChild.title = `Show these clips: ${primitive}, named as ${named}`;
      cell.onclick = () => {
        go({ ...NO_FILTERS, model, primitive, named });
        section.closest("main").querySelector(".browser").scrollIntoView();
      };
      return cell;
    });
    const scores = [support, percent(precision), percent(recall)].map((text) => element("td", "plain", text));
    return element("tr", "", element("th", "", primitive), ...cells, ...scores);
  });
  section.querySelector("tbody").replaceChildren(...rows);
  section.querySelector(".whose").textContent = `Model: ${model}.`;
}

// The whole view

function show() {
  const view = currentView();
  const page = pages.find((page) => page.dataset.name === view.task) ?? pages[0];
  for (const other of pages) other.hidden = other !== page;
  for (const tab of document.querySelectorAll("nav button")) tab.ariaPressed = tab.value === page.dataset.name;
  if (!page.querySelector(".browser")) return;
  for (const control of page.querySelectorAll("[name]")) {
    control.value = view[control.name] ?? "";
    if (control.selectedIndex < 0) control.selectedIndex = 0; // The address names nothing that this menu has.
    view[control.name] = control.value;
  }
  const board = data.boards[pages.indexOf(page)];
  drawBrowser(page.querySelector(".browser"), board, view);
  drawMatrix(page.querySelector(".confusion"), board, view);
}

for (const tab of document.querySelectorAll("nav button")) tab.onclick = () => go({ task: tab.value, clip: "" });
for (const menu of document.querySelectorAll("select")) {
  menu.onchange = () => {
    const changes = { [menu.name]: menu.value };
    if (menu.name !== "matrix") changes.clip = "";
    if (menu.name === "primitive") changes.named = "";
    if (menu.name === "named") changes.show = "all"; // A hit is no error, and would be hidden.
    go(changes);
  };
}
// An id is looked for among all clips, or a search for one that every model got right would find nothing.
for (const box of document.querySelectorAll("[name=search]")) {
  box.oninput = () => go({ ...NO_FILTERS, model: currentView().model, search: box.value }, "replaceState");
}
onpopstate = onpageshow = show;
show();
