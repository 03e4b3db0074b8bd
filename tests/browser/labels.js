// Returns what is wrong with the pictures of a page: one without a size, or a label that is clipped or covered.
() => {
  const faults = [];
  const pictures = [...document.querySelectorAll("svg")];
  if (pictures.length < 5) faults.push("too few pictures");
  for (const picture of pictures) {
    const frame = picture.getBoundingClientRect();
    if (frame.width < 200 || frame.height < 40) faults.push("a picture has no size");
    const labels = [...picture.querySelectorAll("text")].map((text) => ({ text, box: text.getBoundingClientRect() }));
    labels.forEach(({ text, box }, i) => {
      if (box.left < frame.left || box.right > frame.right || box.top < frame.top || box.bottom > frame.bottom) {
        faults.push(`clipped: ${text.textContent}`);
      }
      for (const other of labels.slice(0, i)) {
        const across = Math.min(box.right, other.box.right) - Math.max(box.left, other.box.left);
        const down = Math.min(box.bottom, other.box.bottom) - Math.max(box.top, other.box.top);
        const isTurned = text.hasAttribute("transform") || other.text.hasAttribute("transform");
        if (across > 1 && down > 2 && !isTurned) faults.push(`overlap: ${text.textContent} and ${other.text.textContent}`);
      }
    });
  }
  return faults;
};
