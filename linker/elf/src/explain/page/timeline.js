
function hueOf(text) {
  return [...text].reduce((hash, character) => (hash * 31 + character.codePointAt(0)) % 360, 7);
}

// Gives each event a row: threads lie under each other, and an event lies under those that contain it.
function arrangeEvents(events) {
  const threads = new Map();
  for (const event of events) {
    if (!threads.has(event.thread)) threads.set(event.thread, { open: [], rows: 0 });
    const thread = threads.get(event.thread);
    while (thread.open.length && thread.open.at(-1) <= event.start) thread.open.pop();
    event.depth = thread.open.length;
    thread.rows = Math.max(thread.rows, thread.open.push(event.start + event.duration));
  }
  let rows = 0;
  for (const thread of threads.values()) {
    thread.firstRow = rows;
    rows += thread.rows + 0.25;
  }
  return { events, threads, rows };
}

// Draws the events of a stretch of time, and gives the boxes.
function drawTimeline(canvas, { events, threads, rows }, { start, duration }) {
  const [ROW, MARGIN] = [16, 64];
  canvas.style.height = `${rows * ROW}px`;
  const { pen, width } = prepare(canvas);
  const place = (time) => MARGIN + Math.min(Math.max((time - start) / duration, 0), 1) * (width - MARGIN);
  pen.fillStyle = getComputedStyle(canvas).color;
  for (const [number, thread] of threads) pen.fillText(`thread ${number}`, 0, (thread.firstRow + 0.5) * ROW);
  const boxes = events.map((item) => {
    const [x, y] = [place(item.start), (threads.get(item.thread).firstRow + item.depth) * ROW];
    return { item, x, y, width: place(item.start + item.duration) - x, height: ROW };
  }).filter((box) => box.width > 0);
  for (const box of boxes) paintBox(pen, box, `hsl(${hueOf(box.item.name)} 55% 78%)`, box.item.name);
  return boxes;
}
