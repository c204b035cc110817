(** The three statements for each kind of averaging unit. *)
From Flocq Require Import Core.
From Attest Require Export Soundness.WorstError Soundness.LeastNorm.
Open Scope R_scope.

(** Whenever the rule gives a query, it is the only one that the specification allows. *)
Definition computes (rule : workspace -> list Z -> option (list Q))
    (is_query : list Z -> list R -> Prop) : Prop :=
  forall w y u, rule w y = Some u -> forall query, is_query y query <-> query = map Q2R u.

Lemma store_all F u : map (store F) (map Q2R u) = map Q2R (map (store_q F) u).
Proof. rewrite !map_map. apply map_ext, store_q_sound. Qed.

Section Units.
  Context {N : Z} {q : nat} {eps : Q} {key : Z -> list Q} {rule is_query}
          (Rule : computes rule is_query) (bits : positive).
  Let claimed := averaging N q eps key is_query.

  Lemma judge_subset_sound F y u order : In y (subsets q (range N)) -> (1 <= N)%Z ->
    snd (judge_subset N eps F (working_bits bits) (stored_keys key F) y u) = Some order ->
    averages N (Q2R eps)
      (fun j => dot (map (store F) (map Q2R u)) (map (store F) (map Q2R (key j)))) y <->
        order <> Gt.
  Proof.
    intros Y%subsets_within Positions. apply compare_error_sound; auto using working_bits_sound.
    intros j. unfold stored_keys. now rewrite !cached_sound, Q2R_dot, !store_all.
  Qed.

  Lemma measure_averaging_sound : measures claimed (measure_averaging N q eps key rule bits).
  Proof.
    intros F most H. unfold measure_averaging in H. step H as [|] Sizes. apply both in Sizes.
    assert (Positions : (1 <= N)%Z) by (rewrite Nat.leb_le in Sizes; lia).
    apply most_bits_sound with
      (passes := fun y => (exists query, is_query y query) /\ forall query, is_query y query ->
         averages N (Q2R eps)
           (fun j => dot (map (store F) query) (map (store F) (map Q2R (key j)))) y)
      (fit := fun y J => forall query v, is_query y query -> In v (map (store F) query) ->
                Rabs v < 2 ^ J) in H as [Holds Fit].
    - split; [exact Holds|]. intros J. rewrite Fit, integer_bits_sound. split.
      + intros [Keys Queries] v [->|[(j & Hj & V)|(y & query & Y & Query & V)]]; [| |eauto].
        * rewrite <- (Q2R_whole 1). apply Keys. now left.
        * rewrite store_all in V. apply in_map_iff in V as (u & <- & U). apply Keys. right.
          apply in_flat_map. exists j. unfold stored_keys. now rewrite cached_sound.
      + intros Fits. split; [|intros y Y query v ? ?; apply Fits; right; right; eauto].
        intros v [<-|(j & Hj & V)%in_flat_map]; apply Fits; [left; apply Q2R_whole|right; left].
        unfold stored_keys in V. rewrite cached_sound in V.
        exists j. rewrite store_all. auto using in_map.
    - clear H. intros y n Y H. step H as [u|] Query. pose proof (Rule _ _ _ Query) as Only.
      generalize (judge_subset_sound F y u). step H as [query verdict] Judged.
      apply (f_equal fst) in Judged. cbn [fst snd judge_subset] in Judged |- *. intros Sound.
      destruct verdict as [order|]; [|easy].
      assert (order <> Gt /\ n = integer_bits query) as [Small ->]
        by (destruct order; split; congruence).
      split; [split|].
      + exists (map Q2R u). now apply Only.
      + intros ? ->%Only. now apply (Sound order).
      + intros J. rewrite integer_bits_sound, <- Judged. split.
        * intros Fit ? v ->%Only. rewrite store_all. intros (? & <- & ?)%in_map_iff. auto.
        * intros Fit v V. apply (Fit (map Q2R u)); [now apply Only|].
          rewrite store_all. now apply in_map.
  Qed.

  Lemma averaging_correct F p :
    check_correct (measure_averaging N q eps key rule bits) F p = true -> correct_at claimed F p.
  Proof. apply check_correct_sound, measure_averaging_sound. Qed.

  Lemma averaging_wrong y F :
    refute_averaging N q eps key rule bits F y = true -> wrong_at claimed F.
  Proof.
    unfold refute_averaging. intros H Holds. step H as [|] Positions.
    step H as [Y|] Member. step H as [u|] Query. step H as [[| |]|] Judged.
    apply judge_subset_sound in Judged; [|easy|lia]. apply Judged; [|easy].
    now apply (Holds y Y), (Rule _ _ _ Query).
  Qed.

  Lemma averaging_least witnesses F p :
    check_least (measure_averaging N q eps key rule bits) (refute_averaging N q eps key rule bits)
      F p witnesses = true -> least_fraction_bits claimed F p.
  Proof.
    apply check_least_sound; [apply measure_averaging_sound|intros G y; apply averaging_wrong].
  Qed.
End Units.

Lemma ceiling_of_log_sound w factor x n :
  ceiling_of_log w factor x = Some n -> Zceil (IZR factor * ln (Q2R x)) = n.
Proof.
  unfold ceiling_of_log, Zceil. intros H. step H as [k|] E. injection H as <-. f_equal.
  revert E. apply round_down_sound. rewrite Ropp_mult_distr_l, <- opp_IZR.
  apply multiply_sound; [apply denotes_whole|apply logarithm_sound, denotes_exact].
Qed.

Lemma cyclic_rule_sound N eps : computes (cyclic_rule N eps) (fun y query =>
  query = map IZR (vanishing_polynomial (Zceil (ln (2 * IZR N / Q2R eps))) y)).
Proof.
  intros w y u H query. unfold cyclic_rule in H. step H as [alpha|] E. injection H as <-.
  apply ceiling_of_log_sound in E. autorewrite with to_real in E. rewrite Rmult_1_l in E.
  now rewrite E, map_map, (map_ext _ _ Q2R_inject).
Qed.

Lemma scaled_rule_sound keys eps dual w y u : scaled_rule keys eps dual w y = Some u ->
  exists v, dual y = Some v /\ map Q2R u = map (Rmult (rip_alpha keys eps)) (map Q2R v).
Proof.
  unfold scaled_rule, rip_alpha. intros H. step H as [alpha|] E. step H as [v|] Dual.
  injection H as <-. apply ceiling_of_log_sound in E. autorewrite with to_real in E.
  exists v. split; [easy|]. rewrite E, !map_map. apply map_ext. intros.
  now autorewrite with to_real.
Qed.

Lemma least_norm_rule_sound keys eps :
  computes (scaled_rule keys eps (least_norm_dual keys)) (fun y query =>
    exists w, is_dual keys y w /\
      (forall other, is_dual keys y other -> dot w w <= dot other other) /\
              query = map (Rmult (rip_alpha keys eps)) w).
Proof.
  intros w y u (v & Dual & ->)%scaled_rule_sound query.
  pose proof (least_norm_dual_sound _ _ _ Dual) as Only. split.
  - intros (x & ? & ? & ->). f_equal. now apply Only.
  - intros ->. exists (map Q2R v). now destruct (proj2 (Only _) eq_refl).
Qed.

Lemma listed_duals_sound keys eps duals :
  computes (scaled_rule keys eps (listed duals)) (fun y query =>
    exists w, listed duals y = Some w /\ query = map (Rmult (rip_alpha keys eps)) (map Q2R w)).
Proof.
  intros w y u (v & Dual & ->)%scaled_rule_sound query.
  split; [intros (x & ? & ?); congruence|eauto].
Qed.

Lemma listed_queries_sound queries : computes (fun _ => listed queries) (fun y query =>
  exists w, listed queries y = Some w /\ query = map Q2R w).
Proof. intros w y u H query. split; [intros (x & ? & ?); congruence|eauto]. Qed.

Definition qsa_cyclic_correct bits {N q eps F p} :
  _ -> correct_at (qsa_cyclic N q eps) F p :=
  averaging_correct (cyclic_rule_sound N eps) bits F p.
Definition qsa_cyclic_wrong bits witness {N q eps F} :
  _ -> wrong_at (qsa_cyclic N q eps) F :=
  averaging_wrong (cyclic_rule_sound N eps) bits witness F.
Definition qsa_cyclic_least bits witnesses {N q eps F p} :
  _ -> least_fraction_bits (qsa_cyclic N q eps) F p :=
  averaging_least (cyclic_rule_sound N eps) bits witnesses F p.

Definition qsa_rip_correct bits {keys q eps F p} :
  _ -> correct_at (qsa_rip keys q eps) F p :=
  averaging_correct (least_norm_rule_sound keys eps) bits F p.
Definition qsa_rip_wrong bits witness {keys q eps F} :
  _ -> wrong_at (qsa_rip keys q eps) F :=
  averaging_wrong (least_norm_rule_sound keys eps) bits witness F.
Definition qsa_rip_least bits witnesses {keys q eps F p} :
  _ -> least_fraction_bits (qsa_rip keys q eps) F p :=
  averaging_least (least_norm_rule_sound keys eps) bits witnesses F p.

Definition qsa_rip_with_correct bits {keys q eps duals F p} :
  _ -> correct_at (qsa_rip_with keys q eps duals) F p :=
  averaging_correct (listed_duals_sound keys eps duals) bits F p.
Definition qsa_rip_with_wrong bits witness {keys q eps duals F} :
  _ -> wrong_at (qsa_rip_with keys q eps duals) F :=
  averaging_wrong (listed_duals_sound keys eps duals) bits witness F.
Definition qsa_rip_with_least bits witnesses {keys q eps duals F p} :
  _ -> least_fraction_bits (qsa_rip_with keys q eps duals) F p :=
  averaging_least (listed_duals_sound keys eps duals) bits witnesses F p.

Definition averaging_unit_correct bits {keys q eps queries F p} :
  _ -> correct_at (averaging_unit keys q eps queries) F p :=
  averaging_correct (listed_queries_sound queries) bits F p.
Definition averaging_unit_wrong bits witness {keys q eps queries F} :
  _ -> wrong_at (averaging_unit keys q eps queries) F :=
  averaging_wrong (listed_queries_sound queries) bits witness F.
Definition averaging_unit_least bits witnesses {keys q eps queries F p} :
  _ -> least_fraction_bits (averaging_unit keys q eps queries) F p :=
  averaging_least (listed_queries_sound queries) bits witnesses F p.
