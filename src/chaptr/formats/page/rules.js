// Times and platform rules. The numbers come from core/platforms.py, and a test holds the
// findings to its own.

const DATA = JSON.parse(document.getElementById("data").textContent);
const TIME_LIKE = new RegExp(DATA.timeLike);

const milliseconds = (seconds) => Math.round(seconds * 1000);
const wholeSeconds = (seconds) => Math.floor(milliseconds(seconds) / 1000);
const oneLine = (text) => text.trim().replace(/\s*[\n\t]\s*/g, " ");
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function formatTime(seconds) {
  const whole = wholeSeconds(seconds);
  const two = (number) => String(number).padStart(2, "0");
  const clock = `${two(Math.floor(whole / 60) % 60)}:${two(whole % 60)}`;
  return whole >= 3600 ? `${Math.floor(whole / 3600)}:${clock}` : clock;
}

function parseTime(typed) {
  const text = typed.normalize("NFKC").trim();
  // A fraction needs a colon before it, since 1.30 is more often a slip for 1:30.
  if (!/^\d+((:[0-5]?\d){1,2}([.,]\d+)?)?$/.test(text)) return null;
  return text.replace(",", ".").split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
}

function youtubeText(chapters) {
  return chapters.map(({ start, title }) => `${formatTime(start)} ${oneLine(title)}\n`).join("");
}

function problems(chapters, duration, rules) {
  const end = duration ?? chapters.at(-1)?.end;
  const found = [...listFaults(chapters, end, rules)].map(([message, rejects]) => ({ message, rejects }));
  chapters.forEach(({ title }, chapter) => {
    const faults = [...timeFaults(chapters, chapter, duration, end, rules), ...titleFaults(title, rules)];
    for (const [message, rejects] of faults) found.push({ message, rejects, chapter });
  });
  return found;
}

function* listFaults(chapters, end, rules) {
  const has = `this list has ${chapters.length}.`;
  if (chapters.length < rules.min_chapters) {
    yield [`${rules.name} needs at least ${rules.min_chapters} chapters; ${has}`, true];
  } else if (rules.advised_per_hour) {
    const hours = Math.max(end || chapters.at(-1).start, 3600) / 3600;
    if (chapters.length > rules.advised_per_hour * hours) {
      yield [`${rules.name} advises at most ${rules.advised_per_hour} chapters an hour; ${has}`, false];
    }
  }
  const size = rules.description_bytes && new TextEncoder().encode(youtubeText(chapters).trim()).length;
  if (size > rules.description_bytes) {
    const [taken, allowed] = [size, rules.description_bytes].map((bytes) => bytes.toLocaleString("en"));
    yield [`The description takes ${taken} bytes; ${rules.name} allows ${allowed}.`, true];
  }
}

function* timeFaults(chapters, index, duration, lastEnd, rules) {
  const [before, next] = [chapters[index - 1], chapters[index + 1]];
  const start = wholeSeconds(chapters[index].start);
  const stamp = formatTime(start);
  if (!before && start > 0) yield [`${rules.name} needs the first chapter at 00:00, not ${stamp}.`, true];
  if (before && start <= wholeSeconds(before.start)) {
    yield [`${rules.name} needs rising times, but ${stamp} follows ${formatTime(before.start)}.`, true];
  }
  if (duration != null && chapters[index].start >= duration) {
    yield [`${stamp} is not before the end at ${formatTime(duration)}.`, true];
    return;
  }
  const end = next ? next.start : lastEnd;
  if (end == null || (next && wholeSeconds(end) <= start)) return;
  const length = wholeSeconds(end) - start;
  const lasts = `The chapter at ${stamp} lasts ${length} s; ${rules.name}`;
  if (length < rules.min_seconds) yield [`${lasts} needs at least ${rules.min_seconds} s.`, true];
  else if (length < rules.advised_seconds) yield [`${lasts} advises at least ${rules.advised_seconds} s.`, false];
}

function* titleFaults(title, rules) {
  const { length } = [...title];
  if (!title.trim()) yield [`${rules.name} needs a title for every chapter.`, true];
  if ([...rules.forbidden].some((character) => title.includes(character))) {
    yield [`${rules.name} does not allow ${[...rules.forbidden].join(" or ")} in a description.`, true];
  }
  if (length > rules.advised_title_characters) {
    yield [`The title has ${length} characters; ${rules.name} may cut it after ${rules.advised_title_characters}.`, false];
  }
  if (rules.links_times && TIME_LIKE.test(title)) {
    yield [`${rules.name} may take the time in this title for a timestamp.`, false];
  }
}
