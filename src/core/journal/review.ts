/** In a run's stream: Pulse has applied its rules to the steps that the run had finished by the event `through`. */
export interface ReviewEvent {
  type: 'pulse.reviewed';
  through: number;
  /** The findings that the run showed, and those that it showed to be over. */
  findings: string[];
  resolved: string[];
  /** What a limit left out. */
  note?: string | undefined;
  /** Why the rules could not be applied after all. */
  failure?: string;
}
