// What both pages have: the lesson, the way to a new game, and the colour scheme.

/** What this tab keeps over a reload. */
const kept = {
  get: (key) => JSON.parse(sessionStorage.getItem(`leprechaun ${key}`)),
  set: (key, value) => sessionStorage.setItem(`leprechaun ${key}`, JSON.stringify(value)),
};

byId("title").textContent = document.title = data.title ?? data.game;
byId("lesson").append(...data.lesson.map((text) => element("li", {}, text)));
byId("opponents").textContent = data.opponents.length ? `You play against ${data.opponents.join(", ")}.` : "You play alone.";
byId("dark").addEventListener("click", () => kept.set("dark", byId("dark").ariaPressed !== "true"));

// The server returns a person to a game that is still open, whether it knows them by a code or by their tab.
for (const form of document.forms) {
  form.onsubmit = (event) => {
    if (form.isSent) return event.preventDefault();
    const query = Object.entries({ participant: data.participant, held: kept.get("table") }).filter(([, value]) => value);
    Object.assign(form, { isSent: true, action: `${data.root}games?${new URLSearchParams(query)}` });
  };
  addEventListener("pageshow", () => (form.isSent = false));
}

if (!data.state) {
  Object.assign(byId("problem"), { textContent: data.problem, hidden: !data.problem });
  if (data.problem) byId("start").textContent = "Start a new game";
  followScheme(() => {}, kept.get("dark"));
}
