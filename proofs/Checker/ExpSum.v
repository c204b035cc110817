(** Sums of a * e^r with rational a and r: their exact sign, and the rounding of their quotients. *)
From Attest Require Export Checker.Number.
Open Scope Q_scope.

(** A term is (a, r). *)
Fixpoint merge_term (term : Q * Q) (terms : list (Q * Q)) : list (Q * Q) :=
  match terms with
  | [] => [term]
  | other :: rest =>
      if Qeq_bool (snd term) (snd other) then (add_q (fst term) (fst other), snd other) :: rest
      else other :: merge_term term rest
  end.

Definition surviving_terms (terms : list (Q * Q)) : list (Q * Q) :=
  filter (fun term => negb (is_zero (fst term))) (fold_right merge_term [] terms).

Section Sums.
  Context (w : workspace) {A : Type}.
  Let p := precision w.

  (** Each cell with an enclosure of e^(its score - the top score). *)
  Definition weigh {B} (score : B -> Q) (cells : list B) : list (B * I.type) :=
    let scores := map score cells in
    let shift := - largest (hd 0 scores) scores in
    map (fun c => (c, enclose_exp w (add_q (score c) shift))) cells.

  Definition weighted_sum {B} (factor : B -> Q) (weighted : list (B * I.type)) : I.type :=
    fold_right (fun c total =>
        let a := factor (fst c) in
        if is_zero a then total else I.add p (I.mul p (enclose_q p a) (snd c)) total)
      (enclose_q p 0) weighted.

  (** Equal exponents cancel exactly first, so a tie leaves the empty sum. *)
  Definition exp_sum_sign (factor score : A -> Q) (cells : list A) : option comparison :=
    let terms := surviving_terms (map (fun c => (factor c, score c)) cells) in
    sign_of (weighted_sum fst (weigh snd terms)).

  (** For each [above], the steps of (sum of above * e^score) / (sum of below * e^score).
      The exact sign is needed only when the enclosure of the quotient holds a tie. *)
  Definition quotient_steps (F : nat) (score below : A -> Q) (cells : list A)
      : (A -> Q) -> option Z :=
    let weighted := weigh score cells in
    let total := weighted_sum below weighted in
    fun above =>
      match sign_of total with
      | Some Gt =>
          let quotient := in_steps w F (Within (I.div p (weighted_sum above weighted) total)) in
          round_near (fun t =>
              match compare w quotient (Exact t) with
              | Some order => Some order
              | None =>
                  exp_sum_sign (fun c => (Zpos (power_of_two F) # 1) * above c - t * below c)
                    score cells
              end)
            (guess_floor quotient)
      | _ => None
      end.
End Sums.
