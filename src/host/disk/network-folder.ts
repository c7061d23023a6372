import { execFileSync } from 'node:child_process';
import { readFileSync, realpathSync, statfsSync } from 'node:fs';
import { isInside, nearestExisting } from '../files/files.ts';

/** Network file systems, by the type number that Linux's statfs returns. */
const NETWORK_TYPES = new Map([
  [0x6969, 'NFS'],
  [0x517b, 'SMB'],
  [0xff534d42, 'SMB'],
  [0xfe534d42, 'SMB'],
  [0x5346414f, 'AFS'],
  [0x6b414653, 'AFS'],
  [0x00c36400, 'Ceph'],
  [0x73757245, 'Coda'],
  [0x0bd00bd0, 'Lustre'],
  [0x47504653, 'GPFS'],
  [0x19830326, 'BeeGFS'],
  [0x01161970, 'GFS2'],
  [0x7461636f, 'OCFS2'],
  [0xaad7aaea, 'PanFS'],
  [0x786f4256, 'vboxsf'],
  [0xbacbacbc, 'vmhgfs'],
]);
/** FUSE, 9p, WSL 1 and Docker Desktop's bind mounts. Only the mount table tells whether these are local. */
const UNCLEAR_TYPES = new Set([0x65735546, 0x01021997, 0x53464846, 0x6a656a63]);

const NETWORK_NAMES =
  /^(9p|drvfs|virtiofs|fakeowner|fuse\.(sshfs|rclone|s3fs|goofys|geesefs|gcsfuse|juicefs|glusterfs|ceph(-fuse)?|mfs|seaweedfs|gvfsd-fuse|grpcfuse|osxfs|vmhgfs-fuse|prl_fsd))$/;
/** A FUSE program may give no type of its own, and only a source: its name, a URL or `host:path`. */
const NETWORK_SOURCES = /^(mountpoint-s3|blobfuse2?|s3fs|\w+#.*:.*|[\w.@-]+:.*)$/;

/** The file system's name, if a path is or would be on one that another machine serves. */
export function networkFileSystem(path: string): string | undefined {
  const folder = realpathSync(nearestExisting(path));
  const { type } = statfsSync(folder);
  if (process.platform === 'darwin') {
    // macOS has no fixed type numbers, so `mount` must be asked. That is slow, and is skipped if the type is that of
    // the root disk.
    return type === statfsSync('/').type
      ? undefined
      : inMacMounts(execFileSync('/sbin/mount', { encoding: 'utf8' }), folder);
  }
  return UNCLEAR_TYPES.has(type)
    ? inLinuxMounts(readFileSync('/proc/self/mounts', 'utf8'), folder)
    : NETWORK_TYPES.get(type);
}

export function inLinuxMounts(table: string, folder: string): string | undefined {
  const unescaped = (field: string): string =>
    field.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
  const mounts = table.split('\n').map((line) => {
    const [source = '', point = '', type = '', options = ''] = line.split(' ').map(unescaped);
    return { source, point, type, options };
  });
  const mount = mountOf(mounts, folder);
  // Two cases only look remote: the root of a container's virtual machine, and gVisor's local folders, which it calls
  // 9p but locks itself.
  if (!mount || mount.point === '/' || mount.options.includes('rfdno=')) return undefined;
  if (NETWORK_NAMES.test(mount.type)) return mount.type;
  return mount.type === 'fuse' && NETWORK_SOURCES.test(mount.source) ? mount.type : undefined;
}

/** A line reads `//me@nas/share on /Volumes/share (smbfs, nodev)`, and has `local` among its flags for a disk. */
export function inMacMounts(table: string, folder: string): string | undefined {
  const mounts = [...table.matchAll(/^(.+?) on (\/.*) \(([^()]+)\)$/gm)].map(
    ([, source = '', point = '', flags = '']) => ({
      source,
      point,
      flags: flags.split(', '),
    }),
  );
  const mount = mountOf(mounts, folder);
  if (!mount || mount.flags.includes('local')) return undefined;
  const [type = ''] = mount.flags;
  return !type.includes('fuse') || NETWORK_SOURCES.test(mount.source) ? type : undefined;
}

/** The mount that a folder is on: the deepest one above it and, if several are in one place, the latest. */
function mountOf<Mount extends { point: string }>(mounts: Mount[], folder: string): Mount | undefined {
  const above = mounts.filter(({ point }) => point && isInside(point, folder));
  return above.sort((a, b) => a.point.length - b.point.length).at(-1);
}
