// One recording: its waveform and tiers on a canvas. A tier's events are [start, end, label, confidence].

const viewer = (() => {
  const WAVE = 110, ROW = 26, AXIS = 22, FIRST_SPAN = 20, MIN_SPAN = 0.3, POINT_REACH = 0.08;
  const COLOURS = {
    automatic: ["#dcebf8", "#2166ac"], filled: ["#fbdcbc", "#c2570c"], person: ["#d9f0e0", "#23803f"],
    quiet: ["#eef1f5", "#8492a3"],
  };
  const canvas = $("#viewer canvas"), pen = canvas.getContext("2d"), audio = $("#viewer audio");
  const HINT = "Click an interval or a point to hear it. Drag over the waveform to hear a stretch. "
    + "Ctrl and the wheel zoom; the arrow keys move.";
  let recording, detail = null, envelope, from = 0, span = 1, left = 0, chosen = null, playing = null, dragged = null;

  const width = () => canvas.clientWidth - left - 1;
  const xOf = time => left + (time - from) / span * width();
  const timeOf = x => from + (x - left) / width() * span;

  // A page opened from disk may not fetch files, but it may run them: each script calls phonofluDetail.
  window.phonofluDetail = (name, content) => name === recording.detail && load(content);

  function show(next) {
    stop();
    [recording, detail, chosen] = [next, null, null];
    $("#viewer-title").textContent = recording.id;
    $("#viewer-tags").replaceChildren(...flagTags(recording),
      ...recording.checked.map(text => html("span", {class: "tag checked"}, text)));
    $("#viewer-message").textContent = recording.flags.map(([, why]) => why).join(" ");
    $("#viewer").hidden = $("#play").disabled = !recording.detail;
    if (!recording.detail) return;
    if (data.details[recording.detail]) return load(data.details[recording.detail]);
    const script = html("script", {src: `${data.detailFolder}/${recording.detail}.js`, onload: () => script.remove()});
    script.onerror = () => fail(`The tiers lie in the hidden folder ${data.detailFolder}, which must stay beside `
      + "this page. Reload the page, or run 'phonoflu report' again.");
    document.head.append(script);
  }

  function fail(message) {
    $("#viewer").hidden = $("#play").disabled = true;
    $("#viewer-message").textContent = message;
  }

  function load(content) {
    if (content.error) return fail(content.error);
    detail = content;
    envelope = Uint8Array.from(atob(detail.envelope), character => character.charCodeAt(0));
    const sources = recording.audio.map(src => html("source", {src}));
    sources.at(-1).onerror = () => {
      stop();
      $("#readout").textContent = detail.hint = "The browser cannot find or play this recording. "
        + "Run 'phonoflu report --copy-audio' on the output folder.";
    };
    audio.replaceChildren(...sources);
    audio.load();
    $("#readout").textContent = detail.hint = HINT;
    view(detail.start, FIRST_SPAN);
  }

  function view(start, length) {
    if (!detail) return;
    const whole = detail.end - detail.start;
    span = Math.min(whole, Math.max(MIN_SPAN, length));
    from = clamp(start, detail.start, detail.end - span);
    $("#pan").style.visibility = span < whole ? "visible" : "hidden";
    $("#pan").value = span < whole ? (from - detail.start) / (whole - span) : 0;
    draw();
  }

  const zoom = (factor, centre = from + span / 2) => view(centre - (centre - from) * factor, span * factor);

  function draw() {
    if (!detail) return;
    const height = WAVE + ROW * detail.tiers.length + AXIS;
    canvas.style.height = `${height}px`;
    [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    pen.textBaseline = "middle";
    left = clamp(Math.max(...detail.tiers.map(tier => pen.measureText(tier.name).width)) + 14, 70, 240);
    pen.fillStyle = "#5b6877";
    pen.textAlign = "right";
    detail.tiers.forEach((tier, row) => pen.fillText(tier.name, left - 10, WAVE + (row + 0.5) * ROW, left - 12));
    pen.fillText("time (s)", left - 16, height - 8);
    pen.textAlign = "center";
    for (const time of ticks(from, from + span, Math.max(2, width() / 90))) {
      pen.fillRect(xOf(time), height - AXIS, 1, 4);
      if (xOf(time) < left + width() - 12) pen.fillText(time, xOf(time), height - 8);
    }
    pen.beginPath();
    pen.rect(left, 0, width() + 1, height - AXIS);
    pen.clip();
    drawWaveform();
    detail.tiers.forEach((tier, row) => drawTier(tier, WAVE + row * ROW));
    pen.fillStyle = "rgba(255, 200, 0, 0.22)";
    if (chosen) pen.fillRect(xOf(chosen[0]), 0, xOf(chosen[1]) - xOf(chosen[0]), height);
    pen.fillStyle = "#d1242f";
    if (playing) pen.fillRect(xOf(audio.currentTime + detail.origin), 0, 1.5, height);
  }

  function drawWaveform() {
    pen.fillStyle = "#f7f9fb";
    pen.fillRect(left, 0, width() + 1, WAVE - 4);
    pen.fillStyle = "#3d4f63";
    const frame = x => Math.floor((timeOf(x) - detail.origin) / detail.step), middle = WAVE / 2 - 2;
    for (let x = Math.floor(left); x < left + width(); x++) {
      let peak = envelope[frame(x)] ?? 0;
      for (let k = frame(x), last = frame(x + 1); k < last; k++) peak = Math.max(peak, envelope[k] ?? 0);
      const half = Math.max(0.5, peak / 255 * (middle - 4));
      pen.fillRect(x, middle - half, 1, 2 * half);
    }
  }

  function drawTier(tier, top) {
    pen.fillStyle = "#edf0f4";
    pen.fillRect(left, top + ROW - 0.5, width(), 1);
    for (const [start, end, label, confidence] of tier.events) {
      if (end < from || start > from + span) continue;
      const quiet = (label === "break" && tier.style === "automatic") || (label === "hit" && tier.style === "filled");
      const [fill, edge] = COLOURS[quiet ? "quiet" : tier.style], x = xOf(start), length = xOf(end) - x;
      pen.fillStyle = fill;
      pen.fillRect(x, top + 3, length, ROW - 6);
      pen.fillStyle = edge;
      pen.fillRect(x - 0.5, top + 3, tier.points ? 1.5 : 1, ROW - 6);
      if (tier.points) continue;
      pen.fillRect(x + length - 0.5, top + 3, 1, ROW - 6);
      const first = Math.max(x, left), room = Math.min(x + length, left + width()) - first;
      const texts = confidence === undefined ? [label] : [`${label} ${confidence.toFixed(2)}`, label];
      const text = room > 10 && texts.find(one => pen.measureText(one).width < room - 3);
      pen.fillStyle = "#1c2733";
      if (text) pen.fillText(text, first + room / 2, top + ROW / 2 + 1);
    }
  }

  /** The tier and event under the pointer; between two intervals, the gap (a silent pause can be heard too). */
  function target({offsetX, offsetY}) {
    const tier = detail?.tiers[Math.floor((offsetY - WAVE) / ROW)], time = timeOf(offsetX);
    if (!tier || offsetX < left) return [];
    const distance = ([start, end]) => Math.max(start - time, time - end) / span * width();
    const nearest = tier.events.reduce((best, event) => (distance(event) < distance(best) ? event : best), [-1e9, -1e9]);
    if (distance(nearest) <= (tier.points ? 6 : 1)) return [tier, nearest];
    if (tier.points) return [];
    const before = tier.events.findLast(event => event[1] < time), after = tier.events.find(event => event[0] > time);
    return [tier, [before?.[1] ?? detail.start, after?.[0] ?? detail.end, ""]];
  }

  function describe(tier, [start, end, label, confidence]) {
    const times = tier.points ? `at ${start.toFixed(3)} s`
      : `${start.toFixed(3)} to ${end.toFixed(3)} s (${Math.round((end - start) * 1000)} ms)`;
    const score = confidence === undefined ? "" : `, confidence ${confidence.toFixed(2)}`;
    return `${tier.name}: ${label ? `“${label}”` : "no label"}, ${times}${score}`;
  }

  function play(start, end) {
    stop();
    const mine = playing = {end: end - detail.origin};
    audio.currentTime = Math.max(0, start - detail.origin);
    $("#play").textContent = "Stop";
    // The element's own time events come too seldom for a syllable, so a timer watches the clock.
    mine.timer = setInterval(() => (audio.currentTime >= mine.end || audio.ended) && stop(), 4);
    const animate = () => playing === mine && (draw(), requestAnimationFrame(animate));
    audio.play().then(animate, () => playing === mine && stop());
  }

  function stop() {
    clearInterval(playing?.timer);
    playing = null;
    audio.pause();
    $("#play").textContent = "Play";
    draw();
  }

  const toggle = () => detail && (playing ? stop() : play(from, from + span));

  canvas.onpointerdown = pointer => {
    const [tier, event] = target(pointer);
    if (event) {
      chosen = tier.points ? [event[0] - POINT_REACH, event[0] + POINT_REACH] : event.slice(0, 2);
      play(...chosen);
    } else if (detail && pointer.offsetY < WAVE && pointer.offsetX >= left) {
      dragged = timeOf(pointer.offsetX);
      chosen = null;
      canvas.setPointerCapture(pointer.pointerId);
    }
  };
  canvas.onpointermove = pointer => {
    if (dragged !== null) {
      chosen = [dragged, clamp(timeOf(pointer.offsetX), from, from + span)].sort((a, b) => a - b);
      draw();
    }
    const [tier, event] = target(pointer);
    if (detail) $("#readout").textContent = event ? describe(tier, event) : detail.hint;
  };
  canvas.onpointerup = () => {
    if (dragged === null) return;
    if (chosen && xOf(chosen[1]) - xOf(chosen[0]) > 3) play(...chosen);
    else play(dragged, from + span);
    dragged = null;
  };
  canvas.addEventListener("wheel", wheel => {
    const sideways = wheel.shiftKey ? wheel.deltaX + wheel.deltaY : wheel.deltaX;
    if (wheel.ctrlKey || wheel.metaKey) zoom(Math.exp(clamp(wheel.deltaY, -50, 50) / 150), timeOf(wheel.offsetX));
    else if (wheel.shiftKey || Math.abs(sideways) > Math.abs(wheel.deltaY)) view(from + sideways / width() * span, span);
    else return;
    wheel.preventDefault();
  }, {passive: false});
  canvas.onkeydown = key => {
    const action = {
      " ": toggle, "+": () => zoom(0.5), "-": () => zoom(2),
      ArrowLeft: () => view(from - span / 2, span), ArrowRight: () => view(from + span / 2, span),
    }[key.key];
    if (!action || key.ctrlKey || key.metaKey || key.altKey) return;
    action();
    key.preventDefault();
  };
  $("#play").onclick = toggle;
  $("#zoom-in").onclick = () => zoom(0.5, chosen ? clamp((chosen[0] + chosen[1]) / 2, from, from + span) : undefined);
  $("#zoom-out").onclick = () => zoom(2);
  $("#zoom-all").onclick = () => view(-Infinity, Infinity);
  $("#pan").oninput = () => view(detail.start + $("#pan").value * (detail.end - detail.start - span), span);
  addEventListener("resize", draw);
  return {show, xOf};
})();
