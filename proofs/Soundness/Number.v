(** Each operation on a [number] tracks the real one, and each rounding is Flocq's. *)
From Flocq Require Import Core.
From Interval Require Xreal Interval.
From Attest Require Export Checker.Number Soundness.Basics.
From Attest Require Import Checker.Memo.
Open Scope R_scope.

Definition encloses (i : I.type) (x : R) : Prop :=
  Interval.contains (I.convert i) (Xreal.Xreal x).

Lemma encloses_anything i x : Interval.contains (I.convert i) Xreal.Xnan -> encloses i x.
Proof. unfold encloses. now destruct (I.convert i). Qed.

Section Intervals.
  Context (p : Fl.precision) (i j : I.type) (x y : R) (X : encloses i x) (Y : encloses j y).

  Lemma encloses_add : encloses (I.add p i j) (x + y).
  Proof. exact (I.add_correct p _ _ _ _ X Y). Qed.
  Lemma encloses_sub : encloses (I.sub p i j) (x - y).
  Proof. exact (I.sub_correct p _ _ _ _ X Y). Qed.
  Lemma encloses_mul : encloses (I.mul p i j) (x * y).
  Proof. exact (I.mul_correct p _ _ _ _ X Y). Qed.
  Lemma encloses_exp : encloses (I.exp p i) (exp x).
  Proof. exact (I.exp_correct p _ _ X). Qed.
  Lemma encloses_cos : encloses (I.cos p i) (cos x).
  Proof. exact (I.cos_correct p _ _ X). Qed.
  Lemma encloses_sqrt : encloses (I.sqrt p i) (sqrt x).
  Proof. exact (I.sqrt_correct p _ _ X). Qed.

  Lemma encloses_div : encloses (I.div p i j) (x / y).
  Proof.
    generalize (I.div_correct p _ _ _ _ X Y). cbn [Xreal.Xbind2]. unfold Xreal.Xdiv'.
    destruct Xreal.is_zero; [apply encloses_anything|trivial].
  Qed.

  Lemma encloses_ln : encloses (I.ln p i) (ln x).
  Proof.
    generalize (I.ln_correct p _ _ X). cbn [Xreal.Xbind]. unfold Xreal.Xln'.
    destruct Xreal.is_positive; [trivial|apply encloses_anything].
  Qed.

  Lemma sign_of_sound order : sign_of i = Some order -> Rcompare x 0 = order.
  Proof.
    unfold sign_of. generalize (I.sign_strict_correct i).
    destruct I.sign_strict; intros H [= <-]; specialize (H _ X).
    - apply Rcompare_Eq. congruence.
    - apply Rcompare_Lt, H.
    - apply Rcompare_Gt, H.
  Qed.
End Intervals.

Lemma encloses_q p q : encloses (enclose_q p q) (Q2R q).
Proof.
  destruct q as [n [d|d|]]; unfold enclose_q; cbn [Qnum Qden].
  1, 2: apply encloses_div; apply I.fromZ_correct.
  rewrite Q2R_whole. apply I.fromZ_correct.
Qed.

Lemma consult_tabulate {A} p : forall f : positive -> A, consult (tabulate f) p = f p.
Proof. induction p; intros f; simpl; now rewrite ?IHp. Qed.

Lemma cached_sound {A} (f : Z -> A) j : cached f j = f j.
Proof. destruct j; unfold cached; now rewrite ?consult_tabulate. Qed.

Lemma memoize_sound {A} (f : Q -> A) q : memoize f q = f q.
Proof. destruct q. unfold memoize. now rewrite consult_tabulate, cached_sound. Qed.

Lemma exp_monotone x y : x <= y -> exp x <= exp y.
Proof. apply exp_le. Qed.

Definition sound (w : workspace) : Prop := forall r, encloses (enclose_exp w r) (exp (Q2R r)).

Lemma working_bits_sound bits : sound (working_bits bits).
Proof.
  intros r. unfold working_bits. cbn [enclose_exp]. rewrite !memoize_sound.
  destruct Qle_bool eqn:E.
  - apply I.meet_correct.
    + eapply I.upper_extent_correct; [apply encloses_q|]. rewrite Q2R_whole. apply Rlt_le, exp_pos.
    + eapply I.lower_extent_correct; [apply encloses_exp, encloses_q|].
      now apply exp_monotone, RMicromega.Qle_true.
  - rewrite <- (Q2R_red r). apply encloses_exp, encloses_q.
Qed.

Lemma Rcompare_difference x y : Rcompare (x - y) 0 = Rcompare x y.
Proof. rewrite <- (Rcompare_plus_r y). f_equal; lra. Qed.

Lemma round_near_sound compare_with k n x :
  round_near compare_with k = Some n ->
  (forall t order, compare_with t = Some order -> Rcompare x (Q2R t) = order) -> ZnearestE x = n.
Proof.
  unfold round_near. intros H S. step H as [middle|] E. apply S in E.
  unfold Q2R in *. cbn [Qnum Qden] in E. rewrite plus_IZR, mult_IZR in E. destruct middle.
  - apply Rcompare_Eq_inv in E. injection H as <-.
    assert (Floor : Zfloor x = k) by (apply Zfloor_imp; rewrite plus_IZR; lra).
    unfold Znearest. rewrite Zceil_floor_neq, Floor, Rcompare_Eq by (rewrite ?Floor; lra).
    now destruct (Z.even k).
  - step H as [[| |]|] E'. injection H as <-. apply S, Rcompare_Gt_inv in E'.
    apply Rcompare_Lt_inv in E. cbn [Qnum Qden] in E'. rewrite minus_IZR, mult_IZR in E'.
    apply Znearest_imp, Rabs_def1; lra.
  - step H as [[| |]|] E'. injection H as <-. apply S, Rcompare_Lt_inv in E'.
    apply Rcompare_Gt_inv in E. cbn [Qnum Qden] in E'. rewrite plus_IZR, mult_IZR in E'.
    apply Znearest_imp, Rabs_def1; rewrite plus_IZR; lra.
Qed.

Lemma steps_q_sound F q : steps F (Q2R q) = steps_q F q.
Proof.
  unfold steps, steps_q. set (x := (_ * q)%Q).
  replace (Q2R q * 2 ^ F) with (Q2R x) by (unfold x; autorewrite with to_real; lra).
  apply (round_near_sound (fun t => Some (x ?= t)%Q) (Qfloor x));
    [|intros t order; rewrite Q2R_compare; congruence].
  generalize (Qfloor_le x), (Qlt_floor x). generalize (Qfloor x). intros k Low High.
  unfold round_near.
  rewrite (proj1 (Qgt_alt x (2 * k - 1 # 2))), (proj1 (Qlt_alt x (2 * k + 3 # 2))).
  - now destruct (x ?= _)%Q.
  - apply (Qlt_trans _ _ _ High). unfold Qlt. cbn [Qnum Qden inject_Z]. lia.
  - refine (Qlt_le_trans _ _ _ _ Low). unfold Qlt. cbn [Qnum Qden inject_Z]. lia.
Qed.

Lemma store_q_sound F q : store F (Q2R q) = Q2R (store_q F q).
Proof. unfold store, store_q. now rewrite steps_q_sound, Q2R_of_steps. Qed.

Definition denotes (a : number) (x : R) : Prop :=
  match a with Exact q => Q2R q = x | Within i => encloses i x end.

Lemma denotes_exact q : denotes (Exact q) (Q2R q).
Proof. reflexivity. Qed.

Lemma denotes_whole n : denotes (Exact (n # 1)) (IZR n).
Proof. apply Q2R_whole. Qed.

Lemma enclose_sound w a x : denotes a x -> encloses (enclose w a) x.
Proof. destruct a; [intros <-; apply encloses_q|trivial]. Qed.

Section Arithmetic.
  Context (w : workspace) (a b : number) (x y : R) (X : denotes a x) (Y : denotes b y).

  Lemma combine_by_sound exactly enclosed (real : R -> R -> R) :
    (forall q r, Q2R (exactly q r) = real (Q2R q) (Q2R r)) ->
    (forall p i j x y, encloses i x -> encloses j y -> encloses (enclosed p i j) (real x y)) ->
    denotes (combine_by w exactly enclosed a b) (real x y).
  Proof.
    intros Exactly Enclosed. destruct a, b; try (apply Enclosed; now apply enclose_sound).
    cbn [combine_by denotes] in *. now rewrite Q2R_red, Exactly, X, Y.
  Qed.

  Lemma add_sound : denotes (add w a b) (x + y).
  Proof. exact (combine_by_sound _ _ _ Q2R_plus encloses_add). Qed.
  Lemma subtract_sound : denotes (subtract w a b) (x - y).
  Proof. exact (combine_by_sound _ _ _ Q2R_minus encloses_sub). Qed.
  Lemma multiply_sound : denotes (multiply w a b) (x * y).
  Proof. exact (combine_by_sound _ _ _ Q2R_mult encloses_mul). Qed.
  Lemma divide_sound : denotes (divide w a b) (x / y).
  Proof. exact (combine_by_sound _ _ _ Q2R_quotient encloses_div). Qed.

  Lemma compare_sound order : compare w a b = Some order -> Rcompare x y = order.
  Proof.
    destruct a, b; unfold compare.
    { rewrite <- X, <- Y, Q2R_compare. congruence. }
    all: rewrite <- Rcompare_difference; apply sign_of_sound, encloses_sub; now apply enclose_sound.
  Qed.
End Arithmetic.

Lemma cos_whole_turns x n : cos (x + 2 * IZR n * PI) = cos x.
Proof.
  destruct (Z_le_gt_dec 0 n).
  - now rewrite <- (Z2Nat.id n), <- INR_IZR_INZ, cos_period.
  - rewrite <- (cos_period _ (Z.to_nat (- n))), INR_IZR_INZ, Z2Nat.id, opp_IZR by lia.
    f_equal. lra.
Qed.

Lemma cosine_sound w t : denotes (cosine w t) (cos (2 * PI * Q2R t)).
Proof.
  unfold cosine. generalize (Qfloor (t + (1 # 2))). intros n. set (u := Qabs _).
  replace (cos (2 * PI * Q2R t)) with (cos (PI * (2 * Q2R u))).
  2:{ unfold u. autorewrite with to_real. unfold Rabs. destruct Rcase_abs; [rewrite <- cos_neg|];
      rewrite <- (cos_whole_turns _ n); f_equal; lra. }
  clearbody u.
  repeat (destruct Qeq_bool eqn:E; [rewrite (RMicromega.Qeq_true _ _ E); unfold denotes|clear E]).
  - transitivity (cos 0); [rewrite cos_0|f_equal]; unfold Q2R; simpl; lra.
  - transitivity (cos (PI / 3)); [rewrite cos_PI3|f_equal]; unfold Q2R; simpl; lra.
  - transitivity (cos (PI / 2)); [rewrite cos_PI2|f_equal]; unfold Q2R; simpl; lra.
  - transitivity (cos (2 * (PI / 3))); [rewrite cos_2PI3|f_equal]; unfold Q2R; simpl; lra.
  - transitivity (cos PI); [rewrite cos_PI|f_equal]; unfold Q2R; simpl; lra.
  - apply encloses_cos, encloses_mul; [apply I.pi_correct|].
    rewrite <- (Q2R_whole 2), <- Q2R_mult. apply encloses_q.
Qed.

Section Functions.
  Context (w : workspace) (a : number) (x : R) (X : denotes a x).

  Lemma compare_exact_sound t order :
    compare w a (Exact t) = Some order -> Rcompare x (Q2R t) = order.
  Proof. now apply compare_sound. Qed.

  Lemma logarithm_sound : denotes (logarithm w a) (ln x).
  Proof.
    unfold logarithm. destruct compare as [[| |]|] eqn:E; try now apply encloses_ln, enclose_sound.
    apply compare_exact_sound, Rcompare_Eq_inv in E. rewrite E, Q2R_whole, ln_1. apply Q2R_whole.
  Qed.

  Lemma square_root_sound : denotes (square_root w a) (sqrt x).
  Proof.
    unfold square_root.
    destruct compare as [[| |]|] eqn:E; try now apply encloses_sqrt, enclose_sound.
    apply compare_exact_sound, Rcompare_Eq_inv in E. rewrite E, Q2R_mult, sqrt_square; [easy|].
    destruct a; [rewrite Q2R_abs; apply Rabs_pos|rewrite Q2R_whole; lra].
  Qed.

  Lemma round_down_sound n : round_down w a = Some n -> Zfloor x = n.
  Proof.
    unfold round_down. intros H. step H as [low|] L. apply compare_exact_sound in L.
    destruct low; try discriminate; step H as [[| |]|] U; injection H as <-;
      apply compare_exact_sound, Rcompare_Lt_inv in U;
      [apply Rcompare_Eq_inv in L|apply Rcompare_Gt_inv in L];
      rewrite Q2R_inject in *; apply Zfloor_imp; lra.
  Qed.

  Lemma round_to_even_sound n : round_to_even w a = Some n -> ZnearestE x = n.
  Proof. intros H. exact (round_near_sound _ _ _ _ H compare_exact_sound). Qed.

  Lemma in_steps_sound F : denotes (in_steps w F a) (x * 2 ^ F).
  Proof.
    rewrite Rmult_comm, <- power_of_two_sound. destruct a; unfold in_steps.
    - cbn [denotes] in *. now rewrite Q2R_mult, Q2R_whole, X.
    - apply multiply_sound; [apply denotes_whole|exact X].
  Qed.
End Functions.

Lemma steps_of_sound w F a x n : denotes a x -> steps_of w F a = Some n -> steps F x = n.
Proof. intros X. now apply round_to_even_sound, in_steps_sound. Qed.

Lemma store_number_sound w F a x q :
  denotes a x -> store_number w F a = Some q -> store F x = Q2R q.
Proof.
  unfold store_number, store. intros X H. step H as [n|] E. injection H as <-.
  now rewrite (steps_of_sound _ _ _ _ _ X E), Q2R_of_steps.
Qed.
