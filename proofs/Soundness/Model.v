(** The three statements for any model and task. *)
From Flocq Require Import Core.
From Attest Require Export Checker.Model Soundness.Expression Soundness.ExpSum Soundness.Refinement.
Open Scope R_scope.

Lemma nearest_is_store F x : Q2R (nearest F x) = store F x.
Proof. unfold nearest. rewrite Q2R_red. apply Q2R_of_steps. Qed.

Lemma tracks_refines {X} computed real (next : number -> outcome X) real_next :
  tracks computed real -> (forall a x, denotes a x -> refines (next a) (real_next x)) ->
  refines (and_then computed next) (and_then real real_next).
Proof. intros [] Next; simpl; [now left|now right|auto]. Qed.

Lemma enclosing_arithmetic_sound bits F :
  agrees_when_decided (enclosing_arithmetic (working_bits bits) F) (real_arithmetic F).
Proof.
  generalize (working_bits_sound bits). generalize (working_bits bits). intros w W.
  split; intros; cbn [enclosing_arithmetic real_arithmetic rounded_value rounded_mean has_value];
    unfold nearest.
  - apply tracks_refines; [apply compute_sound|]. intros [q|i] x X.
    + right. now rewrite <- X, steps_q_sound.
    + destruct steps_of eqn:E; [right|now left]. now rewrite (steps_of_sound _ _ _ _ _ X E).
  - destruct quotient_steps eqn:E; [right|now left]. apply (quotient_steps_sound _ W) in E.
    unfold exp_sum in E. rewrite (sum_ext (fun c => Q2R 1 * _) (fun c => exp (Q2R (fst c)))) in E
      by (intros; rewrite Q2R_whole; lra).
    now rewrite <- E.
  - apply tracks_refines; [apply compute_sound|]. intros a x X.
    destruct compare eqn:E; [right|now left].
    unfold Req_bool. now rewrite (compare_exact_sound _ _ _ X _ _ E).
Qed.

Lemma in_tuples {A} (lists : list (list A)) :
  forall x, In x (tuples lists) <-> Forall2 (@In A) x lists.
Proof.
  induction lists as [|l lists IH]; intros x; simpl.
  - split; [intros [<-|[]]; constructor|inversion 1; auto].
  - rewrite in_flat_map. split.
    + intros (a & ? & (rest & <- & ?%IH)%in_map_iff). auto.
    + inversion 1 as [|a ? rest]; subst. exists a. split; [easy|]. now apply in_map, IH.
Qed.

Lemma is_choice_sound x : forall lists, is_choice x lists = true -> Forall2 (@In Z) x lists.
Proof.
  induction x; intros [|l lists]; try easy; simpl.
  intros [(? & ? & <-%Z.eqb_eq)%existsb_exists ?]%both. auto.
Qed.

Lemma some_true {A} (test : A -> bool) l : some test l = true -> exists a, In a l /\ test a = true.
Proof.
  induction l as [|a l IH]; simpl; [easy|]. destruct (test a) eqn:E; [eauto|].
  intros (b & ? & ?)%IH. eauto.
Qed.

Lemma refines_value {X} (a : X) computed real :
  refines computed real -> computed = Value a -> real = Value a.
Proof. intros [|]; congruence. Qed.

Lemma measure_model_sound bits m t : measures (computes_task m t) (measure_model bits m t).
Proof.
  intros F most H. unfold measure_model in H.
  pose proof (enclosing_arithmetic_sound bits F) as Agree.
  set (A := enclosing_arithmetic _ _) in *. clearbody A.
  step H as [[n constants]|] Stored. step H as [|] Promised.
  apply (refines_value _ _ _ (store_model_refines _ _ Agree m)) in Stored.
  set (real := trial (real_arithmetic F) m t).
  assert (Trial : forall x v stored, judge A t x (model_readout m) n = Value (v, stored) ->
                    real x = Value (v, constants ++ stored)).
  { intros x v stored E%(refines_value _ _ _ (judge_refines _ _ Agree _ _ _ _)).
    unfold real, trial, bind. rewrite Stored. cbn [and_then]. now rewrite E. }
  apply some_true in Promised as (first & Allowed%in_tuples & First).
  step First as [[[| |] first_stored]|] FirstRun. apply Trial in FirstRun.
  apply most_bits_sound with
    (passes := fun x => (exists s, real x = Value (Right, s)) \/
      exists s, real x = Value (Unpromised, s))
    (fit := fun x J => exists v stored, real x = Value (v, constants ++ stored) /\
                         forall q, In q stored -> Rabs (Q2R q) < 2 ^ J) in H as [Holds Fit].
  - split; [split; [exists first; eauto|intros x X%in_tuples; exact (Holds x X)]|].
    intros J. rewrite Fit, integer_bits_sound. split.
    + intros [Constants Runs] v (x & result & stored & X%in_tuples & Run & (q & <- &
      Hq)%in_map_iff).
      destruct (Runs x X) as (? & own & Run' & Own). fold real in Run. rewrite Run' in Run.
      injection Run as _ <-. apply in_app_or in Hq as [|]; auto.
    + intros Fits. split.
      * intros q Hq. apply Fits. exists first, Right, (constants ++ first_stored).
        repeat split; auto using in_map, in_or_app.
      * intros x X. assert (Ends : exists v stored, real x = Value (v, constants ++ stored)).
        { generalize (Holds x X). unfold real, trial, bind. rewrite Stored. cbn [and_then].
          destruct (judge (real_arithmetic F)) as [[]|]; simpl; [eauto|now intros [[]|[]]]. }
        destruct Ends as (v & stored & Run). exists v, stored. split; [easy|]. intros q Hq.
        apply Fits. exists x, v, (constants ++ stored). apply in_tuples in X.
        repeat split; auto using in_map, in_or_app.
  - clear H. intros x count _ H. step H as [[v stored]|] Run. apply Trial in Run.
    assert (count = integer_bits stored) as -> by (destruct v; congruence).
    split; [destruct v; eauto; discriminate|]. intros J. rewrite integer_bits_sound.
    split; [eauto|]. intros (? & own & Run' & Own). rewrite Run in Run'.
    now injection Run' as _ ->%app_inv_head.
Qed.

Theorem model_correct bits {m t F p} :
  check_correct (measure_model bits m t) F p = true -> correct_at (computes_task m t) F p.
Proof. apply check_correct_sound, measure_model_sound. Qed.

Theorem model_wrong bits witness {m t F} :
  refute_model bits m t F witness = true -> wrong_at (computes_task m t) F.
Proof.
  intros [Allowed%is_choice_sound H]%both [_ Holds].
  destruct (trial_refines _ _ (enclosing_arithmetic_sound bits F) m t witness) as [E|E];
    rewrite E in H; [discriminate|].
  destruct (Holds witness Allowed) as [[? Run]|[? Run]]; rewrite Run in H; discriminate.
Qed.

Theorem model_least bits witnesses {m t F p} :
  check_least (measure_model bits m t) (refute_model bits m t) F p witnesses = true ->
  least_fraction_bits (computes_task m t) F p.
Proof. apply check_least_sound; [apply measure_model_sound|intros G x; apply model_wrong]. Qed.
