// Counts down from the time that the server said was left, so that this device's clock need not be right.
const timer = document.querySelector('[data-left-ms]');
const end = Date.now() + Number(timer.dataset.leftMs);

function draw() {
  const left = Math.ceil((end - Date.now()) / 1000);
  const parts = [`${Math.floor(left / 86400)}d`, `${Math.floor(left / 3600) % 24}h`, `${Math.floor(left / 60) % 60}m`];
  timer.textContent = left > 0 ? `in ${parts.join(' ')} ${left % 60}s`.replace(/ (0\w )+/, ' ') : 'now';
}

draw();
setInterval(draw, 1000);
