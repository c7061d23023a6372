import { takeTurn } from '../turn/take-turn.ts';
import { runModelTurn } from './run-turn.ts';

void takeTurn(runModelTurn);
