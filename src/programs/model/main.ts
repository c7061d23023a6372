import { takeTurn } from '../shared/take-turn.ts';
import { converse } from './converse.ts';

void takeTurn(converse);
