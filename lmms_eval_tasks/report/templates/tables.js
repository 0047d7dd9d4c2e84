// Every table gets buttons that copy it, or save it as CSV, with its title and notes.

// A spreadsheet runs a cell that starts like a formula, also where it splits the line at a semicolon.
const asText = (text) => (isNaN(text) ? text.replace(/(^|;)\s*(?=[-=+@])/g, "$&'") : text);

// The figure in a cell and the small print beside it become two columns.
function rowsOf(section) {
  const text = (node) => (node?.textContent ?? "").replace(/\s+/g, " ").trim();
  const rows = [...section.querySelector("table").rows].map((row) => [...row.querySelectorAll(":scope > :not(.plot)")]);
  const hasDetail = rows[0].map((_, column) => rows.some((row) => row[column]?.querySelector("small")));
  const split = (cell, column) => {
    const [figure, detail] = [cell.cloneNode(true), text(cell.querySelector("small"))];
    figure.querySelector("small")?.remove();
    return hasDetail[column] ? [text(figure), detail] : [text(figure)];
  };
  const about = [...section.closest(".board").querySelectorAll(".provenance"), ...section.querySelectorAll(".note")];
  const notes = [...new Set(about.map(text))].filter(Boolean).map((note) => [note]);
  return [...rows.map((row) => row.flatMap(split)), [], ...notes].map((row) => row.map(asText));
}

function copy(section, button) {
  const quoted = (cell) => (cell.includes('"') ? `"${cell.replaceAll('"', '""')}"` : cell);
  const lines = rowsOf(section).map((row) => row.map(quoted).join("\t"));
  navigator.clipboard.writeText(lines.join("\n")).then(() => {
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
}

function save(section) {
  const lines = rowsOf(section).map((row) => row.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(","));
  const file = new Blob(["\ufeff", lines.join("\n"), "\n"], { type: "text/csv" }); // Excel needs the byte order mark.
  const name = `${section.closest(".board").dataset.name} ${section.querySelector("h2").textContent}`;
  const download = `${name.toLowerCase().replace(/\W+/g, "-")}.csv`;
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download }).click();
}

for (const button of document.querySelectorAll(".copy")) {
  button.hidden = !navigator.clipboard; // Browsers offer none to a page that came over plain HTTP.
  button.onclick = () => copy(button.closest("section"), button);
}
for (const button of document.querySelectorAll(".save")) button.onclick = () => save(button.closest("section"));
