// Added to nbgrader's own page, which cuts a mark down to the maximum and ignores a failed save.
// Here the server gets what was typed and what was shown, and a refusal stays on the screen.
GradeUI.prototype.save = function () {
  this.model.save({ manual_score: this.$score.val(), extra_credit: this.$extra_credit.val() });
};
// The page waits for MathJax before it takes the keyboard, and we do not load that.
window.MathJax = { Hub: { Startup: { signal: { Interest: (tell) => setTimeout(tell, 0, "End") } } } };
const refused = new Map();
for (const Model of [Grade, Comment]) {
  Model.prototype.parse = (stored) => ({ ...stored, shown: stored });
  // One save at a time, so that each names the value that the one before has left.
  Model.prototype.sync = function (method, model, options) {
    const typed = model.toJSON();
    const send = () => {
      const request = Backbone.sync(method, model, { ...options, attrs: { ...typed, shown: model.get("shown") } });
      request.done(() => refused.delete(model)).fail(() => refused.set(model, request.responseJSON));
      return request.always(showRefusals);
    };
    return (model.saving = $.when(model.saving).then(send, send));
  };
}

function showRefusals() {
  $("#not-saved").remove();
  if (!refused.size) return;
  const banner = $('<div id="not-saved" class="alert alert-danger" role="alert">').appendTo("body");
  banner.css({ position: "fixed", top: 55, left: "10%", right: "10%", zIndex: 2000 });
  for (const [model, answer] of refused) {
    const message = answer?.message ?? "The formgrader has stopped or failed. Start it again.";
    const line = $("<p>").text(`Not saved. ${message} `).appendTo(banner);
    if (answer?.shown === undefined) continue;
    $("<button>Save mine instead</button>").appendTo(line).on("click", () => {
      model.set("shown", { ...model.get("shown"), [answer.box]: answer.shown }, { silent: true });
      model.save();
    });
    $("<button>Take theirs</button>").appendTo(line).on("click", () => model.fetch());
  }
}

$(() => $("input.score, input.extra-credit").attr({ type: "text", inputmode: "decimal" }));
addEventListener("beforeunload", (event) => refused.size && event.preventDefault());
