const DAY_MS = 86_400_000;
const days = [];
for (let time = Date.parse(process.env.FROM); time <= Date.parse(process.env.TO); time += DAY_MS) {
  days.push(new Date(time).toISOString().slice(0, 10));
}
console.log(JSON.stringify(days));
