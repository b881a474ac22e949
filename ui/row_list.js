// `data` is a table that ui.text.tag escaped. Python hears of a click on a row, and of the rows that are ticked.
export default function ({ data, parentElement, setStateValue, setTriggerValue }) {
  const root = parentElement.querySelector(".cf-list");
  if (root.drawn !== data) root.innerHTML = root.drawn = data;
  const boxes = [...root.querySelectorAll("tbody input")];

  root.onclick = (event) => {
    const row = event.target.closest("tbody tr");
    const newTab = event.ctrlKey || event.metaKey || event.shiftKey;
    const copying = !getSelection().isCollapsed && !event.target.closest("a");
    if (!row || newTab || copying || event.target.closest(".cf-tick")) return;
    event.preventDefault();
    setTriggerValue("opened", row.sectionRowIndex);
  };
  root.onchange = (event) => {
    if (event.target.closest("thead")) boxes.forEach((box) => (box.checked = event.target.checked));
    setStateValue("ticked", boxes.flatMap((box, row) => (box.checked ? [row] : [])));
  };
}
