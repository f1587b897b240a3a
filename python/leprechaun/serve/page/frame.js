// What both pages have: the lesson, the way to a new game, and the scheme.

byId("title").textContent = document.title = data.title ?? data.game;
byId("lesson").append(...data.lesson.map((text) => element("li", {}, text)));
byId("opponents").textContent = data.opponents.length ? `You play against ${data.opponents.join(", ")}.` : "You play alone.";
byId("new-game").action = `/games${data.participant ? `?participant=${encodeURIComponent(data.participant)}` : ""}`;
if (!data.state) followScheme(() => {});
