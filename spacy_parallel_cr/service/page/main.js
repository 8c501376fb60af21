import { startAnnotating } from "./annotate.js";
import { call } from "./api.js";
import { get, reporting } from "./dom.js";
import { startReviewing } from "./review.js";

reporting(async () => {
  const health = await call("health");
  const isReview = health.review && !new URLSearchParams(location.search).has("annotate");
  get("to-review").hidden = !health.review;
  get(isReview ? "to-review" : "to-annotate").ariaCurrent = "page";
  await (isReview ? startReviewing() : startAnnotating(health));
})();
