/**
 * The addresses that share their first `bits` bits with `first`. An IPv4 address is stored in its IPv4-mapped IPv6
 * form, so that both spellings compare equal. Node's `BlockList` is not used, because it cannot extract the IPv4
 * address that NAT64 or 6to4 embeds.
 */
export interface IpRange {
  first: bigint;
  bits: number;
}

const IPV4 = /^(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(?:\.(?!$)|$)){4}$/;
const MAPPED = 0xffffn << 32n;
const LOW_32 = 0xffff_ffffn;

/** Link-local addresses, and the other places where clouds serve a machine its credentials. */
const METADATA = '169.254.0.0/16 fe80::/10 fd00:ec2::/32 fd20:ce::254 100.100.100.200 168.63.129.16 192.0.0.192';
const LOOPBACK = '127.0.0.0/8 ::1 0.0.0.0 ::';
/** Private and reserved ranges. 198.18.0.0/15 is left out, because VPN clients resolve public names to it. */
const INTERNAL = `0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 172.16.0.0/12 192.0.0.0/24 192.168.0.0/16 224.0.0.0/3
  ::/96 64:ff9b:1::/48 fc00::/7 fec0::/10 ff00::/8`;

/** An address, or a range such as `10.0.0.0/8`. IPv6 comes without brackets. */
export function parseRange(text: string): IpRange | undefined {
  const [, address = '', prefix] = /^([^/%]+)(?:%[^/]+)?(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  const first = parseIp(address);
  const bits = prefix === undefined ? 128 : Number(prefix) + (IPV4.test(address) ? 96 : 0);
  return first === undefined || bits > 128 ? undefined : { first, bits };
}

export function inRange(range: IpRange, address: string): boolean {
  const ip = parseRange(address)?.first;
  return ip !== undefined && contains(range, ip);
}

export function isIp(host: string): boolean {
  return parseIp(host) !== undefined;
}

/** Classifies an address. Text that is not an address counts as `metadata`, which is the most restricted class. */
export function scopeOf(address: string): 'public' | 'private' | 'loopback' | 'metadata' {
  const given = parseRange(address)?.first;
  if (given === undefined) return 'metadata';
  const ip = embeddedIpv4(given) ?? given;
  if (isAmong(METADATA, ip)) return 'metadata';
  if (isAmong(LOOPBACK, ip)) return 'loopback';
  return isAmong(INTERNAL, ip) ? 'private' : 'public';
}

/** NAT64, SIIT and 6to4 each carry an IPv4 address, to which a gateway passes the traffic on. */
function embeddedIpv4(ip: bigint): bigint | undefined {
  if (isAmong('64:ff9b::/96 ::ffff:0:0:0/96', ip)) return MAPPED | (ip & LOW_32);
  return isAmong('2002::/16', ip) ? MAPPED | ((ip >> 80n) & LOW_32) : undefined;
}

function isAmong(ranges: string, ip: bigint): boolean {
  return ranges
    .split(/\s+/)
    .map(parseRange)
    .some((range) => range && contains(range, ip));
}

function contains({ first, bits }: IpRange, ip: bigint): boolean {
  return (first ^ ip) >> BigInt(128 - bits) === 0n;
}

function parseIp(text: string): bigint | undefined {
  if (IPV4.test(text)) return MAPPED | text.split('.').reduce((ip, part) => (ip << 8n) | BigInt(part), 0n);
  const short = /^[\da-f.]*:[\da-f:.]+$/i.test(text) && URL.parse(`http://[${text}]`)?.hostname.slice(1, -1);
  if (!short) return undefined;
  const [head = [], tail = []] = short.split('::').map((half) => half.split(':').filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail];
  return groups.reduce((ip, group) => (ip << 16n) | BigInt(`0x${group}`), 0n);
}
