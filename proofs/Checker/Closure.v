(** A network that only looks back, against an automaton: what both do next depends on a state, so
    a search of the states that can be reached covers every input. *)
From Attest Require Export Checker.Figures Checker.Reachable Checker.Viable Checker.Memory.
Open Scope Z_scope.

(** How a question compares an output with what is wanted, its rule, and where it is asked. *)
Definition agreement {T} (C : calculator T) (q : question) : list T -> list T -> T :=
  match q with Values _ _ tolerance => are_near C tolerance | _ => has_class C end.

Definition automaton_of (q : question) :=
  match q with
  | Values (Automaton next by_state) where_asked _ | Classes (Automaton next by_state) where_asked =>
      Some (next, by_state, where_asked)
  | _ => None
  end.

Definition verdict {T} (C : calculator T) (q : question) (wanted : option (list Q)) (output : list T) : T :=
  match wanted with Some l => agreement C q output (map (rational C) l) | None => one C end.

(** True, with the faults and peaks of these numbers. *)
Definition health {T} (C : calculator T) (numbers : list T) : T := after C numbers (one C).

Definition is_fine (x : estimate) : bool :=
  match x with
  | Estimate (Known a) false _ => surely_at_most (Point (two_to 0)) a
  | _ => false
  end.

(** Whether a state must know its length. Then only prefixes of one length can share a state. *)
Definition is_timed (n : network) (p : promise) (where_asked : asked) : bool :=
  existsb reads_position (all_steps n) || negb (is_uniform p) ||
  match where_asked, input_length p, acceptor p with
  | Positions _, _, _ | AtLast, Some _, _ | _, Some _, Some _ => true
  | _, _, _ => false
  end.

Definition has_bounded_memory (s : step) : bool :=
  match s with
  | Attend h => match head_mask h with Window _ => true | _ => picks_one h end
  | _ => true
  end.

Record state := State {
  memories : list (memory estimate); task_state : nat; promise_state : nat; clock : Z }.

Definition same_state (u v : state) : bool :=
  (clock u =? clock v) &&& (task_state u =? task_state v)%nat &&&
  (promise_state u =? promise_state v)%nat &&& same_lists (same_lists same_row) (memories u) (memories v).

Definition hash_state (u : state) : positive :=
  let counters := [clock u; Z.of_nat (task_state u); Z.of_nat (promise_state u)] in
  let start := fold_left mix (map BigZ.of_Z counters) BigZ.zero in
  Z.to_pos (BigZ.to_Z (fold_left (fun hash m => fold_left hash_row m hash) (memories u) start)).

Fixpoint gather {A B} (f : A -> option (list B)) (l : list A) : option (list B) :=
  match l with
  | [] => Some []
  | a :: l => let? first := f a in let? rest := gather f l in Some (first ++ rest)
  end.

Section Moves.
  Context (C : calculator estimate) (n : network) (p : promise) (q : question).
  Context (next : list (list nat)) (by_state : list (option (list Q))) (where_asked : asked).
  Context (timed : bool) (is_viable : Z -> nat -> bool).
  Context (step_on : list (memory estimate) -> row estimate -> list (memory estimate) * row estimate).

  Definition tick (time : Z) : Z := if timed then time + 1 else time.

  Definition is_full (time : Z) : bool :=
    match input_length p with Some N => timed &&& (time =? N) | None => false end.

  (** Whether the row that led here is asked in some promised input. *)
  Definition may_be_asked (time : Z) (promised : nat) : bool :=
    match where_asked with
    | Everywhere => true
    | AtLast => if input_length p then is_full time else accepts p promised
    | Positions l => existsb (Z.eqb time) l
    end.

  (** No move, if no promised input goes on with this token. *)
  Definition move (now : state) (a : Z) : option (list (state * bool)) :=
    let time := tick (clock now) in
    let promised := next_state (transitions p) (promise_state now) a in
    if a =? 0 then None
    else if is_viable time promised then
      let '(ms, r) := step_on (memories now) (Row a (clock now + 1) []) in
      let task := next_state next (task_state now) a in
      let wanted := if may_be_asked time promised then nth task by_state None else None in
      let numbers := health C (numbers_of r) in
      if is_fine numbers &&& is_fine (verdict C q wanted (output_of r)) then
        let ms := if is_full time then [] else shrink_all (arithmetic_of C) (all_steps n) ms in
        Some [(State ms task promised time, reaches numbers)]
      else None
    else Some [].

  Definition moves (now : state) := gather (move now) (tokens_at p (clock now + 1)).

  Definition can_begin : bool :=
    negb (is_last (input_length p) 0) &&&
    existsb (fun a => is_viable (tick 0) (next_state (transitions p) O a)) (tokens_at p 1).
End Moves.

(** What every input computes: the weights, and the blank's row. *)
Definition health_of_constants {T} (C : calculator T) (n : network) : list T :=
  map (health C) (map (weight C) (flat_map weights_of (all_steps n)) :: map numbers_of (forward C n [])).

Definition closure (n : network) (t : problem) : method := fun s =>
  match t with
  | Cases _ => None
  | Every p q =>
      let? (next, by_state, where_asked) := automaton_of q in
      let timed := is_timed n p where_asked in
      let? is_viable := viable p timed in
      let C := enclosing s in
      if forallb looks_back (all_steps n) &&& can_begin p timed is_viable &&&
         (if input_length p then true else forallb has_bounded_memory (all_steps n)) then
        let constants := health_of_constants C n in
        if all is_fine constants then
          let? reached :=
            explore hash_state same_state
              (moves C n p q next by_state where_asked timed is_viable (advance C n))
              (input_length p) (State (first_memories C n) O O 0) in
          Some (reached || existsb reaches constants)%bool
        else None
      else None
  end.
