export { isTrunk } from "../branches/trunks.js"
