(** Sums, rationals and bit counts; and the step from a sound checker to the three statements. *)
From Coq Require Export Lia Lra.
From Coq Require Permutation.
From Flocq Require Import Core.
From Attest Require Export Checker.Basics.
Open Scope R_scope.

(** Takes apart the outermost test of a checker that is known to have succeeded. *)
Tactic Notation "step" hyp(H) "as" simple_intropattern(pattern) ident(E) :=
  match type of H with
  | match ?test with _ => _ end = _ => destruct test as pattern eqn:E; try discriminate H
  end.

Lemma both (a b : bool) : a &&& b = true <-> a = true /\ b = true.
Proof. apply Bool.andb_true_iff. Qed.

Lemma all_true {A} (test : A -> bool) l : all test l = true <-> forall a, In a l -> test a = true.
Proof. rewrite <- forallb_forall. now replace (all test l) with (forallb test l) by
  (induction l; simpl; [|rewrite IHl]; reflexivity). Qed.

Lemma in_range n a : In a (range n) <-> (1 <= a <= n)%Z.
Proof.
  unfold range. rewrite in_map_iff. split.
  - intros (k & <- & H%in_seq). lia.
  - exists (Z.to_nat a). rewrite in_seq. lia.
Qed.

Section Sums.
  Context {A : Type}.
  Implicit Types (f g : A -> R) (l : list A).

  Lemma sum_le f g l : (forall a, In a l -> f a <= g a) -> sum f l <= sum g l.
  Proof. induction l; simpl; intros H; [lra|]. apply Rplus_le_compat; auto. Qed.

  Lemma sum_ext f g l : (forall a, In a l -> f a = g a) -> sum f l = sum g l.
  Proof. induction l; simpl; intros H; f_equal; auto. Qed.

  Lemma sum_app f l m : sum f (l ++ m) = sum f l + sum f m.
  Proof. induction l; simpl; lra. Qed.

  Lemma sum_in_any_order f l m : Permutation.Permutation l m -> sum f l = sum f m.
  Proof. induction 1; simpl; lra. Qed.

  Lemma sum_plus f g l : sum (fun a => f a + g a) l = sum f l + sum g l.
  Proof. induction l; simpl; lra. Qed.

  Lemma sum_scale k f l : sum (fun a => k * f a) l = k * sum f l.
  Proof. induction l; simpl; [|rewrite IHl]; lra. Qed.

  Lemma sum_constant k l : sum (fun _ => k) l = IZR (Z.of_nat (length l)) * k.
  Proof. rewrite <- INR_IZR_INZ. induction l; cbn [length]; rewrite ?S_INR; simpl; lra. Qed.

  Lemma sum_nonnegative f l : (forall a, 0 <= f a) -> 0 <= sum f l.
  Proof. intros H. induction l; simpl; [|specialize (H a)]; lra. Qed.

  Lemma sum_map {B} (h : B -> A) f (l : list B) : sum f (map h l) = sum (fun b => f (h b)) l.
  Proof. induction l; simpl; congruence. Qed.

  Lemma sum_flat_map {B} (h : B -> list A) f (l : list B) :
    sum f (flat_map h l) = sum (fun b => sum f (h b)) l.
  Proof. induction l; simpl; rewrite ?sum_app; congruence. Qed.
End Sums.

Lemma Q2R_whole n : Q2R (n # 1) = IZR n.
Proof. unfold Q2R; simpl. lra. Qed.

Lemma Q2R_inject n : Q2R (inject_Z n) = IZR n.
Proof. apply Q2R_whole. Qed.

Lemma Q2R_red q : Q2R (Qred q) = Q2R q.
Proof. apply Qeq_eqR, Qred_correct. Qed.

Lemma Q2R_quotient a b : Q2R (a / b) = Q2R a / Q2R b.
Proof.
  unfold Qdiv, Rdiv. rewrite Q2R_mult, RMicromega.Q2R_inv_ext.
  destruct (Qeq_bool b 0) eqn:E; [|easy].
  apply RMicromega.Qeq_true in E. now rewrite E, Q2R_whole, Rinv_0.
Qed.

Lemma Q2R_abs q : Q2R (Qabs q) = Rabs (Q2R q).
Proof.
  apply Qabs_case; intros H%Qle_Rle; rewrite Q2R_whole in H.
  - now rewrite Rabs_pos_eq.
  - now rewrite Q2R_opp, Rabs_left1.
Qed.

Lemma Q2R_compare a b : Rcompare (Q2R a) (Q2R b) = (a ?= b)%Q.
Proof.
  destruct (Qcompare_spec a b);
    auto using Rcompare_Eq, Rcompare_Lt, Rcompare_Gt, Qeq_eqR, Qlt_Rlt.
Qed.

Lemma is_zero_sound q : is_zero q = true -> Q2R q = 0.
Proof. unfold is_zero, Q2R. intros ->%Z.eqb_eq. lra. Qed.

Lemma Q2R_add a b : Q2R (add_q a b) = Q2R a + Q2R b.
Proof.
  unfold add_q. destruct (Pos.eqb_spec (Qden a) (Qden b)) as [E|_].
  { unfold Q2R; simpl. rewrite plus_IZR, E. lra. }
  destruct (is_zero a) eqn:A; [apply is_zero_sound in A; lra|].
  destruct (is_zero b) eqn:B; [apply is_zero_sound in B; lra|].
  now rewrite Q2R_red, Q2R_plus.
Qed.

Lemma Q2R_sum {A} (f : A -> Q) l : Q2R (sum_q f l) = sum (fun a => Q2R (f a)) l.
Proof. induction l; simpl; [apply Q2R_whole|]. now rewrite Q2R_add, IHl. Qed.

Lemma Q2R_dot u : forall v, Q2R (dot_q u v) = dot (map Q2R u) (map Q2R v).
Proof.
  induction u; intros [|b v]; simpl; try apply Q2R_whole. now rewrite Q2R_add, Q2R_mult, IHu.
Qed.

Lemma power_of_two_sound F : IZR (Zpos (power_of_two F)) = 2 ^ F.
Proof. induction F; [easy|]. simpl pow. rewrite <- IHF, <- mult_IZR. reflexivity. Qed.

Lemma Q2R_of_steps F n : Q2R (of_steps F n) = IZR n / 2 ^ F.
Proof. now rewrite <- power_of_two_sound. Qed.

#[export] Hint Rewrite Q2R_add Q2R_dot Q2R_plus Q2R_minus Q2R_mult Q2R_opp Q2R_quotient Q2R_red
  Q2R_abs Q2R_inject Q2R_whole Q2R_of_steps power_of_two_sound : to_real.

Lemma le_q_sound a b : if le_q a b then Q2R a <= Q2R b else Q2R b <= Q2R a.
Proof.
  unfold le_q, Qle_bool. destruct (Pos.eqb_spec (Qden a) (Qden b)) as [E|_];
    match goal with |- context [(?x <=? ?y)%Z] => destruct (Z.leb_spec x y) end;
    apply Qle_Rle; unfold Qle; rewrite ?E; nia.
Qed.

Lemma largest_bounds first l a : In a (first :: l) -> Q2R a <= Q2R (largest first l).
Proof.
  induction l as [|b l IH]; simpl in *; [intros [->|[]]; lra|].
  generalize (le_q_sound b (largest first l)).
  destruct le_q; intros L [H|[->|H]]; try lra; specialize (IH ltac:(auto)); lra.
Qed.

Lemma smallest_bounds first l a : In a l -> Q2R (smallest first l) <= Q2R a.
Proof.
  induction l as [|b l IH]; simpl in *; [easy|].
  generalize (le_q_sound b (smallest first l)).
  destruct le_q; intros L [->|H]; try lra; specialize (IH H); lra.
Qed.

Lemma largest_in first l : In (largest first l) (first :: l).
Proof. induction l; simpl in *; [|destruct le_q]; tauto. Qed.

Lemma two_power_positive F : 0 < 2 ^ F.
Proof. apply pow_lt. lra. Qed.

Lemma integer_bits_sound stored J :
  (integer_bits stored <= J)%nat <-> forall v, In v stored -> Rabs (Q2R v) < 2 ^ J.
Proof.
  unfold integer_bits. set (top := largest 0 (map Qabs stored)).
  assert (Top : forall v, In v (0%Q :: map Qabs stored) -> Q2R v <= Q2R top)
    by apply largest_bounds.
  pose proof (Qle_Rle _ _ (Qfloor_le top)) as Low.
  pose proof (Qlt_Rlt _ _ (Qlt_floor top)) as High.
  pose proof (Top 0%Q (or_introl eq_refl)) as Zero. rewrite ?Q2R_inject, ?Q2R_whole in *.
  assert (0 < Qfloor top + 1)%Z by (apply lt_IZR; lra).
  transitivity (Qfloor top < 2 ^ Z.of_nat J)%Z.
  { destruct (Z.eqb_spec (Qfloor top) 0); [lia|].
    rewrite Z.log2_lt_pow2 by lia. pose proof (Z.log2_nonneg (Qfloor top)). lia. }
  split.
  - intros L v Hv. rewrite <- Q2R_abs, pow_IZR.
    specialize (Top _ (or_intror (in_map Qabs _ _ Hv))).
    assert (IZR (Qfloor top + 1) <= IZR (2 ^ Z.of_nat J)) by (apply IZR_le; lia). lra.
  - intros All. apply lt_IZR. rewrite <- pow_IZR. apply (Rle_lt_trans _ _ _ Low).
    destruct (largest_in 0 (map Qabs stored)) as [E|(v & E & Hv)%in_map_iff];
      unfold top; rewrite <- E.
    + rewrite Q2R_whole. apply two_power_positive.
    + rewrite Q2R_abs. auto.
Qed.

Lemma store_monotone F x y : x <= y -> store F x <= store F y.
Proof.
  intros H. pose proof (two_power_positive F).
  apply Rmult_le_compat_r; [now apply Rlt_le, Rinv_0_lt_compat|].
  unfold steps. apply IZR_le, Zrnd_le; [apply valid_rnd_N|nra].
Qed.

Lemma store_whole F n : store F (IZR n) = IZR n.
Proof.
  unfold store, steps. rewrite pow_IZR, <- mult_IZR, Zrnd_IZR by apply valid_rnd_N.
  rewrite mult_IZR, <- pow_IZR. pose proof (two_power_positive F). field. lra.
Qed.

(** These two, with [store_whole], bear out what the specification's comments say of [store]. *)
Lemma store_is_flocq_round F x : store F x = round radix2 (FIX_exp (- Z.of_nat F)) ZnearestE x.
Proof.
  unfold store, steps, round, scaled_mantissa, cexp, FIX_exp, F2R. cbn [Fnum Fexp].
  now rewrite Z.opp_involutive, bpow_opp, bpow_powerRZ, <- pow_powerRZ.
Qed.

Lemma store_negation F x : store F (- x) = - store F x.
Proof. rewrite !store_is_flocq_round. apply round_NE_opp. Qed.

Lemma store_between F a b x : IZR a <= x <= IZR b -> IZR a <= store F x <= IZR b.
Proof. rewrite <- (store_whole F a) at 2. rewrite <- (store_whole F b) at 2.
  split; now apply store_monotone. Qed.

Lemma most_bits_sound {A} (bits_of : A -> option nat) (passes : A -> Prop) fit cases :
  (forall a n, In a cases -> bits_of a = Some n -> passes a /\
    forall J, (n <= J)%nat <-> fit a J) ->
  forall so_far most, most_bits bits_of cases so_far = Some most ->
  (forall a, In a cases -> passes a) /\
  forall J, (most <= J)%nat <-> (so_far <= J)%nat /\ forall a, In a cases -> fit a J.
Proof.
  induction cases as [|a cases IH]; simpl; intros Each so_far most H.
  { injection H as <-. intuition. }
  step H as [n|] E. apply IH in H as [Pass Fit]; [|auto]. apply Each in E as [? Own]; [|auto].
  split; [intros b [<-|]; auto|]. intros J. rewrite Fit, Nat.max_lub_iff, Own.
  intuition (subst; auto).
Qed.

(** What a checker's [measure] must establish. *)
Definition measures (c : claim) (measure : nat -> option nat) : Prop :=
  forall F I, measure F = Some I -> holds_at c F /\ forall J, (I <= J)%nat <-> fits c F J.

Lemma check_correct_sound c measure F p :
  measures c measure -> check_correct measure F p = true -> correct_at c F p.
Proof.
  unfold check_correct. intros S H. step H as [bits|] E. apply Nat.eqb_eq in H.
  destruct (S _ _ E) as [Holds Fits]. split; [easy|]. exists bits.
  repeat split; [easy|now apply Fits|intros J; apply Fits].
Qed.

Lemma check_least_sound {W} c measure (refute : nat -> W -> bool) F p witnesses :
  measures c measure -> (forall G x, refute G x = true -> wrong_at c G) ->
  check_least measure refute F p witnesses = true -> least_fraction_bits c F p.
Proof.
  intros S Refutes [Below At]%both. split; [eauto using check_correct_sound|].
  intros G HG. rewrite all_true in Below. specialize (Below G ltac:(apply in_seq; lia)).
  cbv beta in Below. step Below as [x|] E. eauto.
Qed.
