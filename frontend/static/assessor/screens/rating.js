import { choose, show } from "../core/dom.js";

const RATINGS = [1, 2, 3, 4, 5];

export async function rating() {
  return { rating: RATINGS[await choose(show("rating"), RATINGS)] };
}
