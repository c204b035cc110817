(** Match2: a row's output grows with its tokens' total weight, so extreme inputs decide. *)
From Attest Require Export Soundness.Matching.
Open Scope R_scope.

Lemma match2_as_share F c C S s x a : agrees x c C S s -> In a x ->
  match2_attention c C S x a =
  share (sum (fun b => exp (Q2R (pair_score F s a b))) x) (exp_sum fst snd [(1, 0)%Q]).
Proof.
  intros [-> Angles] A. unfold match2_attention, softmax_mean, slots, share, exp_sum.
  rewrite !sum_app, !sum_map. cbn [sum fold_right token_flag dot fst snd].
  rewrite !Q2R_whole, !Rmult_0_r, !Rmult_0_l, !Rmult_1_l, !Rplus_0_r.
  f_equal; [|f_equal]; apply sum_ext; intros b B; rewrite ?Rmult_1_l; f_equal;
    destruct (Angles a A) as [-> ->], (Angles b B) as [-> ->];
    unfold pair_score; autorewrite with to_real; field; apply Rgt_not_eq, two_power_positive.
Qed.

Lemma match2_row_sound N M : sound_row match2_attention (has_pair M) N M (fun w => match2_row w M).
Proof.
  intros w F c C S s x a r verdict W Agrees [_ X] A [Sum Members] H.
  rewrite (output_is_sound _ _ _ _ _ _ W H), (match2_as_share F _ _ _ s), Sum by easy.
  unfold exp_sum at 1. rewrite sum_map. cbn [fst snd].
  erewrite sum_ext by (intros; rewrite Q2R_whole; reflexivity).
  apply answers_decided. rewrite existsb_exists.
  split; intros (b & B%Members & E%Z.eqb_eq); now exists b.
Qed.

Lemma take_out_one (a : Z) x : In a x -> exists rest,
  length x = S (length rest) /\ (forall b, In b x <-> a = b \/ In b rest) /\
  forall f, sum f x = f a + sum f rest.
Proof.
  intros (l & m & ->)%in_split. exists (l ++ m). split; [|split]; intros.
  - rewrite !app_length. simpl. lia.
  - rewrite !in_app_iff. simpl. tauto.
  - rewrite !sum_app. simpl. lra.
Qed.

Lemma partner_unique M a b : (1 <= a <= M -> 1 <= b <= M -> (a + a) mod M <> 0 ->
  (a + b) mod M = 0 <-> b = M - a)%Z.
Proof.
  intros A B Self. rewrite Z.mod_divide in * by lia. split.
  - intros [k K]. assert (k = 1 \/ k = 2)%Z as [->| ->] by nia; [lia|].
    destruct Self. exists 2%Z. lia.
  - exists 1%Z. lia.
Qed.

Section Extremes.
  Context (w : workspace) (W : sound w) (F : nat).
  Let blank := exp_sum fst snd [(1, 0)%Q].

  Lemma blank_positive : 0 < blank.
  Proof. unfold blank, exp_sum. simpl. rewrite !Q2R_whole, exp_0. lra. Qed.

  Lemma heavier_still_one ones total :
    surely (output_is w F true ones [(1, 0)%Q]) = true -> 0 <= exp_sum fst snd ones <= total ->
    match_output F (share total blank) = 1.
  Proof.
    intros H%surely_sound%(output_is_sound _ _ _ _ _ _ W)%proj1 L. specialize (H eq_refl).
    apply Rle_antisym; [apply match_output_bounds|]. rewrite <- H at 1.
    apply match_output_monotone, share_monotone; [easy|apply blank_positive].
  Qed.

  Lemma lighter_still_zero ones total :
    surely (output_is w F false ones [(1, 0)%Q]) = true -> 0 <= total <= exp_sum fst snd ones ->
    match_output F (share total blank) = 0.
  Proof.
    intros H%surely_sound%(output_is_sound _ _ _ _ _ _ W)%proj1 L. specialize (H eq_refl).
    apply Rle_antisym; [|apply match_output_bounds]. rewrite <- H at 1.
    apply match_output_monotone, share_monotone; [easy|apply blank_positive].
  Qed.
End Extremes.

Lemma match2_holds_sound N M : sound_holds match2_attention (has_pair M) N M match2_holds.
Proof.
  intros w F c C S s x a W Agrees [Length X] A H. rewrite (match2_as_share F _ _ _ s) by easy.
  unfold match2_holds in H. rewrite all_true in H. pose proof (X a A) as Ha.
  specialize (H a (proj2 (in_range _ _) Ha)). unfold match2_extremes in H.
  set (score := pair_score F s a) in *. set (others := map score _) in H.
  set (lowest := smallest _ _) in H. set (weight := fun b => exp (Q2R (score b))).
  assert (Positive : forall b, 0 < exp (Q2R b)) by (intros; apply exp_pos).
  assert (Others : forall b, In b x -> b <> (M - a)%Z -> In (score b) others).
  { intros b B%X%in_range ?. apply in_map, filter_In. split; [easy|lia]. }
  assert (Light : forall l n, incl l x -> Z.of_nat (length l) = n ->
                    0 <= IZR n * exp (Q2R lowest) <= sum weight l).
  { intros l n L <-. rewrite <- sum_constant. split; [apply exp_sum_nonnegative|].
    apply sum_le. intros b B%L. apply exp_monotone, smallest_bounds.
    destruct (Z.eq_dec b (M - a)) as [->|]; [left|right; auto].
    apply X in B. now destruct (Z.eqb_spec a M); [lia|]. }
  destruct (take_out_one a x A) as (rest & Shorter & Members & Sum). rewrite Sum.
  assert (Rest : incl rest x) by (intros b B; apply Members; auto).
  pose proof (Positive (score a)) as Own. change (weight a) with (exp (Q2R (score a))).
  destruct (Z.eqb_spec ((a + a) mod M) 0) as [Self|Self].
  { split; [intros _|intros []; now exists a]. apply (heavier_still_one w W F _ _ H).
    unfold exp_sum. simpl. rewrite !Q2R_whole. generalize (Light rest (N - 1)%Z Rest ltac:(lia)).
    lra. }
  apply both in H as [Heaviest Lightest]. split.
  - intros (b & B & Match). pose proof Match as E. apply partner_unique in E; auto.
    apply Members in B as [<-|B]; [easy|].
    destruct (take_out_one b rest B) as (rest' & Shorter' & Members' & ->).
    destruct (Z.eqb_spec N 1); [lia|]. apply (heavier_still_one w W F _ _ Lightest).
    assert (Rest' : incl rest' x) by (intros d D; apply Rest, Members'; auto).
    unfold exp_sum. simpl. rewrite !Q2R_whole, <- E. change (weight b) with (exp (Q2R (score b))).
    generalize (Light rest' (N - 2)%Z Rest' ltac:(lia)), (Positive (score b)). lra.
  - intros None. apply (lighter_still_zero w W F _ _ Heaviest).
    assert (0 <= sum weight rest <= IZR (N - 1) * exp (Q2R (largest (score a) others))).
    { split; [apply exp_sum_nonnegative|]. replace (N - 1)%Z with (Z.of_nat (length rest)) by lia.
      rewrite <- sum_constant. apply sum_le. intros b B%Rest.
      apply exp_monotone, largest_bounds. right. apply Others; [easy|].
      intros E. apply None. exists b. split; [easy|]. apply partner_unique; auto. }
    unfold exp_sum. simpl. rewrite !Q2R_whole. lra.
Qed.

Lemma measure_match2_sound bits N M c : measures (match2 N M c) (measure_match2 bits N M c).
Proof.
  apply measure_matching_sound; [apply match2_holds_sound|].
  intros. apply softmax_mean_bounds. intros []; simpl; lra.
Qed.

Theorem match2_correct bits {N M c F p} :
  check_correct (measure_match2 bits N M c) F p = true -> correct_at (match2 N M c) F p.
Proof. apply check_correct_sound, measure_match2_sound. Qed.

Theorem match2_wrong bits witness {N M c F} :
  refute_match2 bits N M c F witness = true -> wrong_at (match2 N M c) F.
Proof. apply refute_matching_sound, match2_row_sound. Qed.

Theorem match2_least bits witnesses {N M c F p} :
  check_least (measure_match2 bits N M c) (refute_match2 bits N M c) F p witnesses = true ->
  least_fraction_bits (match2 N M c) F p.
Proof. apply check_least_sound; [apply measure_match2_sound|intros G x; apply match2_wrong]. Qed.
