import { readFileSync } from 'node:fs';

const days = JSON.parse(readFileSync(0, 'utf8'));
const last = days.at(-1);
const peak = days.reduce((most, day) => (day.in_hospital > most.in_hospital ? day : most));
const figure = (number) => number.toLocaleString('en-GB');

console.log(`# Italy, ${days[0].day} to ${last.day}

- Days checked: ${days.length}
- Cases by the last day: ${figure(last.cases)}
- Deaths by the last day: ${figure(last.deaths)}
- Most people in hospital: ${figure(peak.in_hospital)}, on ${peak.day}

Source: Dipartimento della Protezione Civile (pcm-dpc/COVID-19), CC BY 4.0.`);
