import { takeTurn } from '../turn/take-turn.ts';
import { runAcpTurn } from './run-turn.ts';

void takeTurn(runAcpTurn);
