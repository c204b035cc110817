(** If one arithmetic agrees with another wherever it is decided, so does every trial. *)
From Attest Require Export Spec.Task.

Definition refines {X} (computed real : outcome X) : Prop :=
  computed = Fault Undecided \/ computed = real.

Lemma refines_same {X} (o : outcome X) : refines o o.
Proof. now right. Qed.

Lemma refines_and_then {X Y} (o o' : outcome X) (f f' : X -> outcome Y) :
  refines o o' -> (forall a, refines (f a) (f' a)) -> refines (and_then o f) (and_then o' f').
Proof. intros [->| ->] H; [now left|]. destruct o'; [apply H|now right]. Qed.

Lemma refines_bind {X Y} (o o' : run X) (f f' : X -> run Y) :
  refines o o' -> (forall a, refines (f a) (f' a)) -> refines (bind o f) (bind o' f').
Proof.
  intros First Next. apply refines_and_then; [easy|]. intros [a stored].
  apply refines_and_then; auto using refines_same.
Qed.

Create HintDb refinement discriminated.
#[local] Hint Constants Opaque : refinement.

(** Walks down two runs of the same shape. *)
Ltac follow :=
  cbv beta zeta;
  lazymatch goal with
  | |- forall _, _ => intro; follow
  | |- refines ?o ?o => apply refines_same
  | |- refines (bind _ _) _ => apply refines_bind; follow
  | |- refines (storing _) _ => apply refines_and_then; follow
  | |- refines (asking _) _ => apply refines_and_then; follow
  | |- refines (match ?test with _ => _ end) _ => destruct test; follow
  | |- _ => match goal with H : _ |- _ => simple apply H; follow end || auto 1 with refinement
  end.

Section Lists.
  Context {X Y : Type}.

  Lemma refines_each (f f' : X -> run Y) l :
    (forall a, refines (f a) (f' a)) -> refines (each f l) (each f' l).
  Proof. intros H. induction l; cbn [each]; follow. Qed.

  Lemma refines_for_some (f f' : X -> run bool) l :
    (forall a, refines (f a) (f' a)) -> refines (for_some f l) (for_some f' l).
  Proof. intros H. induction l; cbn [for_some]; follow. Qed.

  Lemma refines_for_every (f f' : X -> run bool) l :
    (forall a, refines (f a) (f' a)) -> refines (for_every f l) (for_every f' l).
  Proof. intros H. induction l; cbn [for_every]; follow. Qed.
End Lists.

#[local] Hint Extern 1 (refines (each _ _) _) => apply refines_each; follow : refinement.
#[local] Hint Extern 1 (refines (for_some _ _) _) => apply refines_for_some; follow : refinement.
#[local] Hint Extern 1 (refines (for_every _ _) _) => apply refines_for_every; follow : refinement.

Lemma store_network_refines f f' n :
  (forall e, refines (f e) (f' e)) -> refines (store_network f n) (store_network f' n).
Proof.
  intros H. unfold store_network, store_layer, store_head, store_affine, if_present. follow.
Qed.

Record agrees_when_decided (A B : arithmetic) : Prop := {
  values_agree : forall common read e,
    refines (rounded_value A common read e) (rounded_value B common read e);
  means_agree : forall cells d, refines (rounded_mean A cells d) (rounded_mean B cells d);
  tests_agree : forall common read e q,
    refines (has_value A common read e q) (has_value B common read e q) }.

Section Trials.
  Context (A B : arithmetic) (Agree : agrees_when_decided A B).

  Lemma store_model_refines m : refines (store_model A m) (store_model B m).
  Proof. destruct Agree. apply store_network_refines. follow. Qed.

  Lemma recur_refines l by_token at_blank rows : forall state,
    refines (recur A l by_token at_blank state rows) (recur B l by_token at_blank state rows).
  Proof.
    destruct Agree. induction rows; cbn [recur]; unfold apply_mlp, store_vector, store_outputs;
      follow.
  Qed.

  Lemma run_layer_refines nodes l places rows :
    refines (run_layer A nodes l places rows) (run_layer B nodes l places rows).
  Proof.
    pose proof recur_refines. destruct Agree.
    unfold run_layer, attend, cell, apply_mlp, store_vector, store_outputs. follow.
  Qed.

  Lemma forward_refines n x : refines (forward A n x) (forward B n x).
  Proof.
    pose proof run_layer_refines. unfold forward. generalize (layers n).
    match goal with |- context [run_layers A _ _ ?start] => generalize start end.
    intros places stack. revert places. induction stack; cbn [run_layers]; follow.
  Qed.

  Lemma judge_refines t x how n : refines (judge A t x how n) (judge B t x how n).
  Proof.
    pose proof forward_refines. destruct Agree.
    unfold judge, is_promised, row_is_right, wanted_at, meets. follow.
  Qed.

  Lemma trial_refines m t x : refines (trial A m t x) (trial B m t x).
  Proof. apply refines_bind; [apply store_model_refines|apply judge_refines]. Qed.
End Trials.
