(** Match2 by extreme inputs, Match3 by multisets, and witnesses against either. *)
From Attest Require Export Spec.Matching Checker.ExpSum.
From Attest Require Import Checker.Memo.
Open Scope Q_scope.

(** An input as (token, count) pairs. *)
Definition runs := list (Z * Z).
Definition runs_length (r : runs) : Z := fold_right (fun run n => snd run + n)%Z 0%Z r.

Definition valid_runs (N M : Z) (r : runs) : bool :=
  (runs_length r =? N)%Z &&&
  all (fun run => (1 <=? fst run)%Z &&& (fst run <=? M)%Z &&& (1 <=? snd run)%Z) r.

Fixpoint every_multiset (tokens : list Z) (size : nat) (test : runs -> bool) : bool :=
  match size, tokens with
  | O, _ => test []
  | _, [] => true
  | _, a :: tokens =>
      every_multiset tokens size test &&&
      all (fun k => every_multiset tokens (size - k) (fun r => test ((a, Z.of_nat k) :: r)))
        (seq 1 size)
  end.

Record weights := { c_of : Q; cos_of : Z -> Q; sin_of : Z -> Q }.

Definition temperature_number (w : workspace) (N M : Z) (c : temperature) : number :=
  match c with
  | default_c => multiply w (Exact (M * M # 1)) (logarithm w (Exact (6 * N # 1)))
  | given_c c => Exact c
  end.

(** cos(2 pi (a / M - lag)), stored, for each of [tokens]. *)
Definition store_cosines (w : workspace) (M : Z) (F : nat) (tokens : list Z) (lag : Q)
    : option (Z -> Q) :=
  let table := cached (fun a => store_number w F (cosine w ((a # 1) / (M # 1) - lag))) in
  if all (fun a => if table a then true else false) tokens
  then Some (fun a => match table a with Some q => q | None => 0 end)
  else None.

Definition store_weights (w : workspace) (N M : Z) (c : temperature) (F : nat) (tokens : list Z)
    : option weights :=
  let? c := store_number w F (temperature_number w N M c) in
  let? cosines := store_cosines w M F tokens 0 in
  let? sines := store_cosines w M F tokens (1 # 4) in
  Some {| c_of := c; cos_of := cosines; sin_of := sines |}.

Definition clamp_to_unit (z : Q) : Q := if le_q z 0 then 0 else if le_q z 1 then z else 1.

Section Rows.
  Context (w : workspace) (N M : Z) (F : nat).

  (** A row's output, from the (count, score) of its cells of value 1 and of value 0. *)
  Definition row_output (ones zeros : list (Q * Q)) : option Q :=
    let cells := map (pair 1) (surviving_terms ones) ++ map (pair 0) zeros in
    let? n := quotient_steps w F (fun c => snd (snd c)) (fun c => fst (snd c)) cells
                (fun c => fst c * fst (snd c)) in
    store_number w F (Exact (clamp_to_unit (6 * of_steps F n - 1))).

  Definition output_is (wanted : bool) (ones zeros : list (Q * Q)) : option bool :=
    let? output := row_output ones zeros in Some (Qeq_bool output (if wanted then 1 else 0)).

  Definition surely (verdict : option bool) : bool :=
    match verdict with Some true => true | _ => false end.

  (** The three terms share a denominator, which keeps the M^2 scores cheap. *)
  Definition pair_score (s : weights) (a : Z) : Z -> Q :=
    let one := of_steps F (Zpos (power_of_two F)) in
    let by_cos := c_of s * cos_of s a in
    let by_sin := - c_of s * sin_of s a in
    let offset := - c_of s * one * one in
    fun b => add_q (add_q (cos_of s b * by_cos) (sin_of s b * by_sin)) offset.

  Definition triple_score (s : weights) (a b d : Z) : Q :=
    let C := cos_of s in
    let S := sin_of s in
    c_of s * add_q (C a * add_q (C b * C d) (- S b * S d)) (- S a * add_q (C b * S d) (S b * C d)).

  (** Whether the row of token [a] is right. *)
  Definition match2_row (s : weights) (r : runs) (a : Z) : option bool :=
    output_is (existsb (fun b => (a + b) mod M =? 0)%Z (map fst r))
      (map (fun b => (snd b # 1, pair_score s a (fst b))) r) [(1, 0)].

  Definition match3_row (s : weights) (r : runs) (a : Z) : option bool :=
    output_is
      (existsb (fun b => existsb (fun d => (a + b + d) mod M =? 0)%Z (map fst r)) (map fst r))
      (flat_map (fun b => map (fun d => (snd b * snd d # 1, triple_score s a (fst b) (fst d))) r) r)
      [(1, c_of s); (2 * N # 1, 0)].

  (** The lightest input with a match for [a], and the heaviest with none. *)
  Definition match2_extremes (s : weights) (tokens : list Z) (a : Z) : bool :=
    let score := pair_score s a in
    let partner := (M - a)%Z in
    let others := map score (filter (fun b => negb (b =? partner)%Z) tokens) in
    let lowest := smallest (score a) ((if (a =? M)%Z then score a else score partner) :: others) in
    let gives wanted rest := surely (output_is wanted ((1, score a) :: rest) [(1, 0)]) in
    if ((a + a) mod M =? 0)%Z then gives true [(N - 1 # 1, lowest)]
    else gives false [(N - 1 # 1, largest (score a) others)] &&&
         (if (N =? 1)%Z then true else gives true [(1, score partner); (N - 2 # 1, lowest)]).

  Definition match2_holds (s : weights) : bool :=
    let tokens := range M in all (match2_extremes s tokens) tokens.

  Definition match3_holds (s : weights) : bool :=
    every_multiset (range M) (Z.to_nat N)
      (fun r => all (fun a => surely (match3_row s r a)) (map fst r)).
End Rows.

Definition measure_matching holds (bits : positive) (N M : Z) (c : temperature) (F : nat)
    : option nat :=
  let w := working_bits bits in
  let? s := store_weights w N M c F (range M) in
  if (1 <=? N)%Z &&& (1 <=? M)%Z &&& holds w N M F s then Some (integer_bits [1; c_of s]) else None.

(** A witness is the token of the failing row, and the input. *)
Definition refute_matching (row : workspace -> nat -> weights -> runs -> Z -> option bool)
    (bits : positive) (N M : Z) (c : temperature) (F : nat) (witness : Z * runs) : bool :=
  let w := working_bits bits in
  let (a, r) := witness in
  valid_runs N M r &&& existsb (Z.eqb a) (map fst r) &&&
  match (let? s := store_weights w N M c F (map fst r) in row w F s r a) with
  | Some false => true
  | _ => false
  end.

Definition measure_match2 := measure_matching match2_holds.
Definition measure_match3 := measure_matching match3_holds.
Definition refute_match2 bits N M := refute_matching (fun w => match2_row w M) bits N M.
Definition refute_match3 bits N M := refute_matching (fun w => match3_row w N M) bits N M.
