
// Added to nbgrader's own page, which cuts a mark down to the maximum and ignores a failed save.
// Here the server gets what was typed, and a refusal stays on the screen.
GradeUI.prototype.save = function () {
  this.model.save({ manual_score: this.$score.val(), extra_credit: this.$extra_credit.val() });
};

$(function () {
  $("input.score, input.extra-credit").attr({ type: "text", inputmode: "decimal" });
  const refused = new Map();
  const banner = $('<div class="alert alert-danger" role="alert">').hide().appendTo("body");
  banner.css({ position: "fixed", top: 55, left: "10%", right: "10%", zIndex: 2000 });
  $(document).ajaxComplete(function (_, answer, request) {
    if (request.type === "GET") return;
    if (answer.status === 200) refused.delete(request.url);
    else if (answer.status === 409) refused.set(request.url, answer.responseText);
    else refused.set(request.url, "The formgrader has stopped or failed. Start it again.");
    banner.text("Not saved. " + [...refused.values()].join(" ")).toggle(refused.size > 0);
  });
  addEventListener("beforeunload", (event) => refused.size && event.preventDefault());
});
