import { openPorts } from '../network/open-ports.ts';

// Runs before a script or a `command` agent that is behind a network list.
void openPorts();
