(** What Match2 and Match3 share: their weights, their output, their bit count and witnesses. *)
From Attest Require Export Soundness.Runs.
Open Scope R_scope.

Definition agrees (tokens : list Z) (c : R) (C S : Z -> R) (s : weights) : Prop :=
  c = Q2R (c_of s) /\
  forall a, In a tokens -> C a = Q2R (cos_of s a) /\ S a = Q2R (sin_of s a).

Lemma agrees_on_fewer {tokens x c C S s} :
  agrees tokens c C S s -> incl x tokens -> agrees x c C S s.
Proof. intros [? ?] ?. split; auto. Qed.

Lemma store_cosines_sound w M F tokens lag table a :
  store_cosines w M F tokens lag = Some table -> In a tokens ->
  store F (cos (2 * PI * (IZR a / IZR M - Q2R lag))) = Q2R (table a).
Proof.
  unfold store_cosines. intros H Ha. step H as [|] E. injection H as <-.
  rewrite all_true in E. specialize (E a Ha). cbv beta in E.
  rewrite cached_sound in *. step E as [q|] Stored.
  apply (store_number_sound _ _ _ _ _ (cosine_sound _ _)) in Stored.
  now autorewrite with to_real in Stored.
Qed.

Lemma store_weights_sound w N M c F tokens s : store_weights w N M c F tokens = Some s ->
  agrees tokens (store F (temperature_value N M c)) (stored_cos M F) (stored_sin M F) s.
Proof.
  unfold store_weights. intros H. step H as [q|] Hc. step H as [C|] HC. step H as [S|] HS.
  injection H as <-. split; cbn [c_of cos_of sin_of].
  - revert Hc. apply store_number_sound. destruct c; [|reflexivity].
    unfold temperature_value. rewrite <- !mult_IZR.
    apply multiply_sound; [|apply logarithm_sound]; apply denotes_whole.
  - intros a Ha. rewrite <- (store_cosines_sound _ _ _ _ _ _ _ HC Ha).
    rewrite <- (store_cosines_sound _ _ _ _ _ _ _ HS Ha). unfold stored_cos, stored_sin.
    rewrite <- cos_shift, <- (cos_neg (PI / 2 - _)).
    split; do 2 f_equal; unfold Q2R; simpl; lra.
Qed.

(** The mean, where the cells of value 1 weigh [ones] and the others [zeros]. *)
Definition share (ones zeros : R) : R := ones / (ones + zeros).

Lemma share_monotone a b zeros : 0 <= a <= b -> 0 < zeros -> share a zeros <= share b zeros.
Proof.
  intros H Z. unfold share.
  replace (a / _) with (1 - zeros * / (a + zeros)) by (field; lra).
  replace (b / _) with (1 - zeros * / (b + zeros)) by (field; lra).
  assert (/ (b + zeros) <= / (a + zeros)) by (apply Rinv_le_contravar; lra). nra.
Qed.

Lemma share_bounds ones zeros : 0 <= ones -> 0 < zeros -> 0 <= share ones zeros <= 1.
Proof.
  intros H Z. unfold share. assert (0 < / (ones + zeros)) by (apply Rinv_0_lt_compat; lra).
  assert ((ones + zeros) * / (ones + zeros) = 1) by (field; lra). nra.
Qed.

Lemma match_output_monotone F y z : y <= z -> match_output F y <= match_output F z.
Proof.
  intros H%(store_monotone F). apply store_monotone, Rle_min_compat_r, Rle_max_compat_r. lra.
Qed.

Lemma match_output_bounds F z : 0 <= match_output F z <= 1.
Proof. apply store_between. unfold Rmin, Rmax. repeat destruct Rle_dec; lra. Qed.

Lemma clamp_to_unit_sound z : Q2R (clamp_to_unit z) = Rmin (Rmax (Q2R z) 0) 1.
Proof.
  unfold clamp_to_unit, Rmin, Rmax. generalize (le_q_sound z 0), (le_q_sound z 1).
  do 2 destruct le_q; rewrite !Q2R_whole; repeat destruct Rle_dec; lra.
Qed.

Lemma row_output_sound w F ones zeros q : sound w -> row_output w F ones zeros = Some q ->
  match_output F (share (exp_sum fst snd ones) (exp_sum fst snd zeros)) = Q2R q.
Proof.
  unfold row_output. intros W H. step H as [n|] E. apply (quotient_steps_sound _ W) in E.
  revert H. apply store_number_sound. unfold denotes. rewrite clamp_to_unit_sound.
  autorewrite with to_real. rewrite <- E, <- (surviving_terms_sound ones).
  unfold store, share, exp_sum. rewrite !sum_app, !sum_map. cbn [fst snd]. do 8 f_equal.
  rewrite (sum_ext _ (fun _ => 0) zeros), sum_constant, Rmult_0_r, Rplus_0_r.
  - apply sum_ext. intros. autorewrite with to_real. lra.
  - intros. autorewrite with to_real. lra.
Qed.

Lemma output_is_sound w F wanted ones zeros verdict :
  sound w -> output_is w F wanted ones zeros = Some verdict ->
  verdict = true <->
  match_output F (share (exp_sum fst snd ones) (exp_sum fst snd zeros)) = if wanted then 1 else 0.
Proof.
  unfold output_is. intros W H. step H as [q|] E. injection H as <-.
  rewrite (row_output_sound _ _ _ _ _ W E), Qeq_bool_iff.
  destruct wanted; [rewrite <- (Q2R_whole 1)|rewrite <- (Q2R_whole 0)];
    split; auto using Qeq_eqR, eqR_Qeq.
Qed.

Lemma answers_decided output (wanted : bool) question :
  (wanted = true <-> question) -> output = (if wanted then 1 else 0) <-> answers output question.
Proof. unfold answers. destruct wanted; intuition discriminate. Qed.

Lemma surely_sound verdict : surely verdict = true -> verdict = Some true.
Proof. now destruct verdict as [[]|]. Qed.

Lemma exp_sum_nonnegative {A} (score : A -> R) l : 0 <= sum (fun a => exp (score a)) l.
Proof. apply sum_nonnegative. intros. apply Rlt_le, exp_pos. Qed.

Lemma softmax_mean_bounds {A} (score value : A -> R) cells :
  (forall c, 0 <= value c <= 1) -> 0 <= softmax_mean score value cells <= 1.
Proof.
  intros V. unfold softmax_mean. set (top := sum _ _). set (total := sum _ _).
  assert (0 <= top <= total).
  { split; [apply sum_nonnegative; intros c|apply sum_le; intros c _];
      generalize (V c), (exp_pos (score c)); nra. }
  destruct (Req_dec total 0); [replace top with 0; lra|].
  assert (0 < / total) by (apply Rinv_0_lt_compat; lra).
  assert (total * / total = 1) by (field; lra). nra.
Qed.

Section Claims.
  Context (attention : R -> (Z -> R) -> (Z -> R) -> list Z -> Z -> R)
          (has_match : list Z -> Z -> Prop) (N M : Z).

  Definition sound_holds (holds : workspace -> Z -> Z -> nat -> weights -> bool) : Prop :=
    forall w F c C S s x a, sound w -> agrees x c C S s -> is_input N M x -> In a x ->
      holds w N M F s = true -> answers (match_output F (attention c C S x a)) (has_match x a).

  Definition sound_row (row : workspace -> nat -> weights -> runs -> Z -> option bool) : Prop :=
    forall w F c C S s x a r verdict, sound w -> agrees x c C S s -> is_input N M x -> In a x ->
      represents r x -> row w F s r a = Some verdict ->
      verdict = true <-> answers (match_output F (attention c C S x a)) (has_match x a).

  Lemma measure_matching_sound holds bits c :
    sound_holds holds -> (forall c C S x a, 0 <= attention c C S x a <= 1) ->
    measures (matching attention has_match N M c) (measure_matching holds bits N M c).
  Proof.
    intros Holds Bounds F bit_count H. unfold measure_matching in H.
    step H as [s|] Stored. step H as [|] E. apply both in E as [_ E].
    replace bit_count with (integer_bits [1%Q; c_of s]) by congruence. clear H.
    apply store_weights_sound in Stored. split.
    { intros x a X A. apply (Holds (working_bits bits) F _ _ _ s); auto using working_bits_sound.
      apply (agrees_on_fewer Stored). intros b B. now apply in_range, X. }
    intros J. rewrite integer_bits_sound. destruct Stored as [Hc _].
    unfold fits. cbn [stored_at matching]. rewrite Hc. split.
    - intros Fit v Hv. pose proof (Fit 1%Q ltac:(simpl; auto)) as One.
      pose proof (Fit (c_of s) ltac:(simpl; auto)). rewrite Q2R_whole, Rabs_R1 in One.
      assert (Small : forall u, -1 <= u <= 1 -> Rabs u < 2 ^ J) by (intros; apply Rabs_def1; lra).
      destruct Hv as [[<-|[<-|[<-|[<-|[<-|[]]]]]]|(x & a & _ & _ & [<-|[<-|[<-|[<-|[]]]]])];
        rewrite ?Rabs_Ropp; trivial; apply Small; try lra.
      + apply store_between, COS_bound.
      + apply store_between, SIN_bound.
      + apply store_between.
        generalize (Bounds (Q2R (c_of s)) (stored_cos M F) (stored_sin M F) x a). lra.
      + match goal with |- _ <= match_output _ ?z <= _ => generalize (match_output_bounds F z) end.
        lra.
    - intros Fit v [<-|[<-|[]]]; rewrite ?Q2R_whole; apply Fit; simpl; auto 6.
  Qed.

  Lemma refute_matching_sound row bits c F witness :
    sound_row row -> refute_matching row bits N M c F witness = true ->
    wrong_at (matching attention has_match N M c) F.
  Proof.
    destruct witness as [a r]. intros Row [[Valid Member]%both H]%both Holds.
    step H as [[|]|] E. step E as [s|] Stored. apply store_weights_sound in Stored.
    apply valid_runs_sound in Valid as (x & X & Rep).
    apply existsb_exists in Member as (? & A%Rep & <-%Z.eqb_eq).
    pose proof (agrees_on_fewer Stored (fun b => proj1 (proj2 Rep b))) as Agrees.
    discriminate (proj2 (Row _ _ _ _ _ _ _ _ _ _ (working_bits_sound bits) Agrees X A Rep E)
                    (Holds x a X A)).
  Qed.
End Claims.
