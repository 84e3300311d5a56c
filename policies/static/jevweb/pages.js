// Small behaviours, attached by data attributes because the content security policy allows no
// inline script.

const onClick = {
  async copy(button) {
    const source = button.previousElementSibling;
    getSelection().selectAllChildren(source);
    // Browsers offer the clipboard only over https and on loopback. Elsewhere it stays selected.
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  },

  toggle(button) {
    button.ariaExpanded = button.ariaExpanded !== "true";
  },

  addRule(button) {
    const total = button.form.elements["rules-TOTAL_FORMS"];
    const blank = document.getElementById("blank-rule").innerHTML;
    const rules = document.getElementById("rules");
    rules.insertAdjacentHTML("beforeend", blank.replaceAll("__prefix__", total.value++));
    rules.lastElementChild.querySelector("input").focus();
  },
};

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-click]");
  if (button) onClick[button.dataset.click](button);
});

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// Blank filters would only clutter the URL.
document.addEventListener("formdata", ({ target, formData }) => {
  if (target.method !== "get") return;
  for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
}, true);

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("input[type=search]");
  if (event.key === "/" && search && !event.target.closest("input, textarea, select")) {
    event.preventDefault();
    search.focus();
  }
});
