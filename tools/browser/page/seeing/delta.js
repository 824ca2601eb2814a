// What of a reading Python does not have yet.

let sent = null; // {name, lines, records} of the last reading
let readings = 0;

/**
 * `held` names the reading that Python has. Where lines are as they were, [first, count] stands for them, and a
 * control is left out if its record is the same.
 */
function differences(lines, controls, held) {
  const before = sent?.name === held ? sent : null;
  const byRef = new Map();
  for (const record of controls) byRef.set(record.ref, record);
  sent = { name: `${performance.timeOrigin} ${++readings}`, lines, records: byRef };
  if (!before) return { name: sent.name, lines, controls };
  return {
    name: sent.name,
    lines: withRuns(lines, before.lines),
    controls: [...byRef.values()].filter((record) => !isSameRecord(record, before.records.get(record.ref))),
  };
}

function withRuns(lines, earlier) {
  const parts = [];
  let [run, next, byText] = [null, 0, null];
  for (const line of lines) {
    let at = next;
    if (line[1] !== earlier[at]?.[1]) {
      if (!byText) {
        byText = new Map();
        for (let index = earlier.length - 1; index >= 0; index--) byText.set(earlier[index][1], index);
      }
      at = byText.get(line[1]) ?? next;
    }
    if (!isSameValue(line, earlier[at])) {
      parts.push(line);
      run = null;
    } else if (run && at === next) run[1]++;
    else parts.push((run = [at, 1]));
    next = at + 1;
  }
  return parts;
}

function isSameValue(one, other) {
  if (one === other) return true;
  if (!Array.isArray(one) || !Array.isArray(other) || one.length !== other.length) return false;
  for (let index = 0; index < one.length; index++) if (!isSameValue(one[index], other[index])) return false;
  return true;
}

function isSameRecord(one, other) {
  if (!other) return false;
  for (const key in one) if (!isSameValue(one[key], other[key])) return false;
  for (const key in other) if (!(key in one)) return false;
  return true;
}
