(** The sign of a sum of a * e^r, and the rounding of a quotient of two such sums. *)
From Flocq Require Import Core.
From Attest Require Export Checker.ExpSum Soundness.Number.
Open Scope R_scope.

Definition exp_sum {A} (factor score : A -> Q) (cells : list A) : R :=
  sum (fun c => Q2R (factor c) * exp (Q2R (score c))) cells.

Lemma merge_term_sound term terms :
  exp_sum fst snd (merge_term term terms) = exp_sum fst snd (term :: terms).
Proof.
  unfold exp_sum. induction terms as [|other rest IH]; [easy|]. simpl.
  destruct Qeq_bool eqn:E; simpl in *; [|lra].
  rewrite Q2R_add, (RMicromega.Qeq_true _ _ E). lra.
Qed.

Lemma surviving_terms_sound terms : exp_sum fst snd (surviving_terms terms) = exp_sum fst snd terms.
Proof.
  unfold surviving_terms. transitivity (exp_sum fst snd (fold_right merge_term [] terms)).
  - unfold exp_sum. induction (fold_right merge_term [] terms) as [|term l IH]; [easy|]. simpl.
    destruct is_zero eqn:E; simpl; [rewrite (is_zero_sound _ E)|]; lra.
  - induction terms; [easy|]. cbn [fold_right]. rewrite merge_term_sound.
    unfold exp_sum in *. simpl. lra.
Qed.

Lemma Rcompare_scaled x k : 0 < k -> Rcompare (x * k) 0 = Rcompare x 0.
Proof. intros K. now rewrite <- (Rcompare_mult_r k x 0), Rmult_0_l. Qed.

Section Sums.
  Context (w : workspace) (W : sound w).

  Lemma weigh_sound {A} (score : A -> Q) cells : exists k, 0 < k /\ forall factor,
    encloses (weighted_sum w factor (weigh w score cells)) (exp_sum factor score cells * k).
  Proof.
    unfold weigh. generalize (- largest (hd 0 (map score cells)) (map score cells))%Q.
    intros shift. exists (exp (Q2R shift)). split; [apply exp_pos|]. intros factor.
    unfold exp_sum, weighted_sum.
    induction cells as [|c cells IH]; cbn [map fold_right sum fst snd].
    - rewrite Rmult_0_l, <- (Q2R_whole 0). apply encloses_q.
    - destruct is_zero eqn:E.
      + now rewrite (is_zero_sound _ E), Rmult_0_l, Rplus_0_l.
      + rewrite Rmult_plus_distr_r, Rmult_assoc, <- exp_plus, <- Q2R_add.
        apply encloses_add; [|exact IH]. apply encloses_mul; [apply encloses_q|apply W].
  Qed.

  Lemma exp_sum_sign_sound {A} (factor score : A -> Q) cells order :
    exp_sum_sign w factor score cells = Some order ->
    Rcompare (exp_sum factor score cells) 0 = order.
  Proof.
    unfold exp_sum_sign. set (terms := surviving_terms _).
    destruct (weigh_sound snd terms) as (k & K & S). intros H.
    apply (sign_of_sound _ _ (S fst)) in H. unfold terms in H.
    rewrite Rcompare_scaled, surviving_terms_sound in H by easy.
    unfold exp_sum in H. now rewrite sum_map in H.
  Qed.

  Lemma quotient_steps_sound {A} F (score below above : A -> Q) cells n :
    quotient_steps w F score below cells above = Some n ->
    steps F (exp_sum above score cells / exp_sum below score cells) = n.
  Proof.
    unfold quotient_steps. destruct (weigh_sound score cells) as (k & K & S). intros H.
    step H as [[| |]|] E. apply (sign_of_sound _ _ (S below)) in E.
    rewrite Rcompare_scaled in E by easy. apply Rcompare_Gt_inv in E.
    apply (round_near_sound _ _ _ _ H). clear H. intros t order H.
    set (top := exp_sum above score cells). set (total := exp_sum below score cells) in *.
    destruct compare eqn:C.
    - injection H as <-. revert C. apply compare_exact_sound, in_steps_sound.
      replace (top / total) with (top * k / (total * k)) by (field; lra).
      apply encloses_div; apply S.
    - apply exp_sum_sign_sound in H. rewrite <- H, <- Rcompare_difference.
      rewrite <- (Rcompare_scaled _ total) by easy. f_equal.
      transitivity (2 ^ F * top + - Q2R t * total); [field; lra|].
      unfold top, total, exp_sum. rewrite <- !sum_scale, <- sum_plus.
      apply sum_ext. intros c _. autorewrite with to_real. lra.
  Qed.
End Sums.
