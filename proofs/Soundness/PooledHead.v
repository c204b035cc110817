(** A head's output on a pool of cells encloses its output on the cells in any order. *)
From Flocq Require Import Core.
From Attest Require Export Checker.PooledHead Soundness.Pool.
Open Scope R_scope.

Lemma exact_sums_sound s a f : covers s a f -> has_exact_sums s = true ->
  a = Stored \/ a = Stepwise /\ is_float f = false.
Proof.
  unfold has_exact_sums. intros [-> Included]. destruct (setting_arithmetic s); [auto| |easy].
  destruct (setting_formats s) as [only|F]; [cbn in Included; subst; destruct only|
    destruct Included as (G & -> & _)]; (easy || auto).
Qed.

Lemma is_known_sound s b x : tracks s b x -> is_known b = true -> faulty x = false.
Proof.
  unfold is_known. intros Tracks. destruct bracket_of eqn:Found; [|easy].
  now destruct (bracket_of_sound _ _ _ _ Tracks Found).
Qed.

Lemma combine_maps {A B B'} (g : A -> B) (g' : A -> B') l :
  combine (map g l) (map g' l) = map (fun c => (g c, g' c)) l.
Proof. induction l; cbn; congruence. Qed.

Lemma pooled_each {A B A' B'} (rel : A -> B -> Prop) (rel' : A' -> B' -> Prop) f g groups l :
  pooled rel groups l -> (forall a b, rel a b -> rel' (f a) (g b)) ->
  pooled rel' (map_pool f groups) (map g l).
Proof. intros Pooled Kept. apply (pooled_map _ _ _ _ _ _ Pooled). auto. Qed.

Lemma maps_related {A B X} (rel : A -> B -> Prop) f g (l : list X) :
  (forall x, In x l -> rel (f x) (g x)) -> Forall2 rel (map f l) (map g l).
Proof. induction l; cbn; auto. Qed.

Lemma none_exists {A} (test : A -> bool) l :
  (forall a, In a l -> test a = false) -> existsb test l = false.
Proof. induction l; cbn; auto using Bool.orb_false_intro. Qed.

Lemma tracks_lower s b x y : tracks s b y -> value x = value y -> faulty x = faulty y ->
  peak x <= peak y -> tracks s (Estimate (enclosed b) (over b) false) x.
Proof.
  unfold tracks. intros [Value Peak] -> -> Lower. split; [easy|]. intros I Limit.
  split; [|easy]. intros Small%(Peak I Limit). lra.
Qed.

Section Heads.
  Context (s : setting) (a : arithmetic) (f : format).
  Context (Covered : covers s a f) (Exact : has_exact_sums s = true).
  Local Notation C := (enclosing s).
  Local Notation D := (real a f).
  Let Related := enclosing_related s a f Covered.

  Ltac operations :=
    pose proof Related as []; pose proof (zero_related _ _ _ Related);
    pose proof (one_related _ _ _ Related); pose proof (result_related _ _ _ Related);
    pose proof (operate_related _ _ _ Related); pose proof (pool_sum_sound s a f).

  (** Under [Stepwise], a term of a total must have been rounded. *)
  Definition is_result (x : number) : Prop := a = Stepwise -> is_rounded f x.

  Lemma is_stepwise : a = Stepwise -> is_float f = false.
  Proof. destruct (exact_sums_sound _ _ _ Covered Exact) as [->|[]]; easy. Qed.

  Lemma result_is_result x : is_result (result D x).
  Proof. intros Stepwise. pose proof (is_stepwise Stepwise). rewrite Stepwise. now apply rounded_is_rounded. Qed.

  Lemma pool_total_sound groups l : pooled (tracks s) groups l -> Forall is_result l ->
    tracks s (pool_total s C groups) (total D l).
  Proof.
    intros Pooled Results. operations. pose proof (pool_sum_sound s a f _ _ Pooled) as All.
    unfold pool_total. rewrite <- (proj1 Covered).
    destruct (exact_sums_sound _ _ _ Covered Exact) as [Same|[Same Fixed]]; [now rewrite Same in *|].
    rewrite Same at 1. destruct is_known eqn:Sound; [|apply unknown_tracks].
    apply (is_known_sound _ _ _ All) in Sound. rewrite exact_sum_fields in Sound.
    rewrite Same, stepwise_total, <- Same; [|easy|revert Results; apply Forall_impl; auto|easy].
    apply after_related; [|easy].
    repeat apply Forall2_cons; [| |constructor];
      apply rounded_related, pool_sum_sound, (pooled_each _ _ _ _ _ _ Pooled); auto.
  Qed.

  Lemma total_of_results {A B} (rel : A -> B -> Prop) g g' groups l : pooled rel groups l ->
    (forall x y, In y l -> rel x y -> tracks s (g x) (result D (g' y))) ->
    tracks s (pool_total s C (map_pool g groups)) (total D (map (fun y => result D (g' y)) l)).
  Proof.
    intros Pooled Each. apply pool_total_sound; [apply (pooled_map rel); auto|].
    apply Forall_map, Forall_forall. auto using result_is_result.
  Qed.

  (** [weights] are a function of the scores, which [weight] encloses. *)
  Definition weighs (weight : estimate -> estimate) (scores weights : list number) : Prop :=
    exists w, weights = map w scores /\
      forall b x, In x scores -> tracks s b x -> tracks s (weight b) (w x).

  Lemma share_in_sound share share' groups scores : pooled (tracks s) groups scores ->
    (forall b x, In x scores -> tracks s b x -> tracks s (share b) (result D (share' x))) ->
    weighs (share_in s C share groups) scores (normalised D (map (fun x => result D (share' x)) scores)).
  Proof.
    intros Pooled Share. eexists. split; [apply map_map|]. intros b x Member Tracks.
    apply (operate_related _ _ _ Related); [auto|now apply (total_of_results (tracks s))].
  Qed.

  Lemma softmax_weight_sound groups scores : pooled (tracks s) groups scores -> scores <> [] ->
    weighs (softmax_weight s C groups) scores (softmax_weights D scores).
  Proof.
    intros Pooled (top & Top%(pool_top_sound _ _ _ _ Pooled) & Same)%(top_of_fields a f).
    apply (share_in_sound _ _ _ _ Pooled). intros b x _ Tracks. fold (top_of a f scores). operations.
    replace (match arithmetic_of D with Saturating => x | _ => _ end)
      with (operate D Minus x (top_of a f scores))
      by now destruct (exact_sums_sound _ _ _ Covered Exact) as [->|[-> _]].
    unfold operate. rewrite Same. follow.
  Qed.

  Lemma sparsemax_weight_sound groups scores : pooled (tracks s) groups scores -> Forall is_result scores ->
    weighs (sparsemax_weight s C groups) scores (sparsemax_weights D scores).
  Proof.
    intros Pooled Results. eexists. split; [reflexivity|]. intros b x _ Tracks. operations.
    pose proof (fun g g' => pooled_each _ (tracks s) g g' _ _ Pooled) as Each.
    unfold sparsemax_weight. follow. apply pool_total_sound; [apply Each; follow|].
    apply Forall_map. revert Results. apply Forall_impl. intros y Result Stepwise.
    generalize (binary D Less (exact_sum D (map (fun t => binary D Max (zero D) (binary D Minus t y)) scores)) (one D)).
    rewrite zero_is_0. intros is_kept. unfold is_rounded. cbn. intros [_ Sound]%Bool.orb_false_iff.
    destruct is_nonzero; [now apply Result|now apply on_grid_0, is_stepwise].
  Qed.

  Lemma is_on_top_sound top scores m p b x : tracks s top (from scores m false) ->
    existsb faulty scores = false -> p <= largest_peak scores -> faulty x = false -> tracks s b x ->
    tracks s (is_on_top C top b) (on_top m p x).
  Proof.
    intros Top Sound Low Sound_x X.
    assert (Compared : tracks s (binary C Equal (zero C) (binary C Less b top))
                         (binary D Equal (zero D) (binary D Less x (from scores m false))))
      by (operations; follow).
    apply (tracks_lower _ _ _ _ Compared); rewrite zero_is_0; cbn.
    - destruct Rlt_bool; case Req_bool_spec; lra.
    - now rewrite Sound, Sound_x.
    - fold (largest_peak scores). maxima.
  Qed.

  (** * Outputs *)

  Definition tracks_cell := both_parts (tracks s) (Forall2 (tracks s)).
  Definition tracks_column (d : nat) (c : estimate * estimate) (cell : number * list number) : Prop :=
    tracks s (fst c) (fst cell) /\ tracks s (snd c) (nth d (snd cell) (zero D)).

  Lemma best_value_sound top m width d groups cells : (d < width)%nat -> cells <> [] ->
    Forall (is_plain_cell a f width d) cells -> is_top (map fst cells) m ->
    (forall c cell, In cell cells -> tracks s c (fst cell) ->
       tracks s (is_on_top C top c) (on_top m 0 (fst cell))) ->
    covering (tracks_column d) groups cells ->
    tracks s (best_value C top groups) (nth d (snd (first_best D cells)) (zero D)).
  Proof.
    intros Coordinate Some_cell Plain [(? & (highest & <- & Highest)%in_map_iff & <-) _] On_top
      [Left Right].
    destruct (first_best_fields a f _ _ Coordinate _ Some_cell Plain)
      as ((_ & Sound & _) & (winner & Winner & Score & Value) & Above & Within).
    split; cbn [best_value enclosed over reaches].
    - destruct (Right _ Winner) as (c & Member & Wins%(On_top _ _ Winner) & Tracks).
      rewrite Forall_forall in Plain. destruct (Plain _ Winner) as (_ & Sound' & _).
      rewrite <- Value, Sound, <- Sound'. eapply merged_sound; [|exact Tracks].
      apply in_map, filter_In. split; [easy|]. apply truth_sound in Wins.
      destruct truth as [[|]|]; try easy. rewrite Sound', <- (Wins _ eq_refl). unfold on_top.
      rewrite Score, Rlt_bool_false by now apply Above. apply (indicator_is_nonzero true).
    - intros I Limit. split.
      + set (numbers := map fst cells ++ map (fun c => nth d (snd c) (zero D)) cells).
        intros Small%(over_any s _ numbers I Limit).
        * refine (Rle_lt_trans _ _ _ _ Small). apply Within; [apply largest_peak_bounds|].
          intros c Member. split; apply largest_peak_bounds, in_or_app; [left|right];
            apply in_map_iff; eauto.
        * intros x [Member|Member]%in_app_or;
            apply in_map_iff in Member as (cell & <- & (c & ? & ? & ?)%Right);
            eauto 6 using in_or_app, in_map.
      + intros (? & (c & <- & (cell & []%Above & _ & _ & Peak)%Left)%in_map_iff & Reached)
          %existsb_exists.
        apply (Peak I Limit) in Reached. lra.
  Qed.

  Section Cells.
    Context groups cells (Pooled : pooled tracks_cell groups cells) (Some_cell : cells <> []).

    Lemma scores_sound : pooled (tracks s) (map_pool fst groups) (map fst cells).
    Proof. apply (pooled_each _ _ _ _ _ _ Pooled). now intros ? ? []. Qed.

    Lemma some_score : map fst cells <> [].
    Proof. now intros ?%map_eq_nil. Qed.

    Lemma column_sound d : pooled (tracks_column d) (column_of C groups d) cells.
    Proof.
      rewrite <- (map_id cells). apply (pooled_each _ _ _ _ _ _ Pooled). intros c cell [].
      split; [easy|]. apply nth_related; [easy|apply zero_related, Related].
    Qed.

    Lemma weighted_total_sound weight weights d : weighs weight (map fst cells) weights ->
      tracks s (weighted_total s C weight (column_of C groups d))
        (inner D weights (map (fun c => nth d (snd c) (zero D)) cells)).
    Proof.
      intros (w & -> & Weight). unfold inner, products. rewrite map_map, combine_maps, map_map.
      apply (total_of_results _ _ _ _ _ (column_sound d)). intros c cell Member [].
      apply (operate_related _ _ _ Related); cbn [fst snd]; auto using in_map.
    Qed.

    Lemma pool_average_sound width d : (d < width)%nat ->
      let tops := are_top D [] (map fst cells) in
      tracks s (pool_average s C width groups d)
        (decide D (binary D Equal (exact_sum D tops) (one D)) (fun alone =>
           if alone then nth d (snd (first_best D cells)) (zero D)
           else inner D (normalised D (map (result D) tops))
                  (map (fun c => nth d (snd c) (zero D)) cells))).
    Proof.
      intros Coordinate. unfold pool_average. cbv zeta.
      destruct forallb eqn:All_known; [|apply unknown_tracks]. rewrite forallb_forall in All_known.
      assert (Plain : Forall (is_plain_cell a f width d) cells).
      { apply Forall_forall. intros cell (c & Known%All_known & Score & Values)
          %(proj2 (pooled_covering _ _ _ Pooled)).
        apply andb_prop in Known as [[Known Each]%andb_prop <-%Nat.eqb_eq].
        split; [now apply (is_known_sound s (fst c))|].
        split; [|symmetry; apply (lengths_agree _ _ _ Values)]. rewrite forallb_forall in Each.
        apply (is_known_sound s (nth d (snd c) (zero C))); [|now apply Each, nth_In].
        apply nth_related; [easy|apply zero_related, Related]. }
      assert (Sound : Forall (fun x => faulty x = false) (map fst cells)).
      { apply Forall_map. revert Plain. apply Forall_impl. now intros ? []. }
      destruct (top_of_fields a f _ some_score) as (m & Top & _).
      destruct (are_top_fields a f _ _ Sound Top) as (p & Low & ->).
      pose proof (pool_top_sound _ _ _ _ scores_sound Top) as Tracks_top.
      set (top := pool_top _) in *. rewrite Forall_forall in Sound.
      assert (On_top : forall p b x, p <= largest_peak (map fst cells) -> In x (map fst cells) ->
                tracks s b x -> tracks s (is_on_top C top b) (on_top m p x)).
      { intros. apply (is_on_top_sound _ _ _ _ _ _ Tracks_top); auto using none_exists. }
      apply Related; [apply Related; [|apply one_related, Related]|intros [|]].
      - apply pool_sum_sound, (pooled_map _ _ _ _ _ _ scores_sound). auto.
      - apply (best_value_sound _ m width); try easy; [|apply pooled_covering, column_sound].
        intros c cell Member. apply On_top; [apply largest_peak_bounds|now apply in_map].
      - apply weighted_total_sound. rewrite map_map. apply (share_in_sound _ _ _ _ scores_sound).
        intros. apply (result_related _ _ _ Related). auto.
    Qed.

    Lemma pool_softmax_sound d : a = Stored ->
      tracks s (pool_softmax s C (column_of C groups d)) (round_number a f (real_mean cells d)).
    Proof.
      intros Same. pose proof Covered as Stores. pose proof (column_sound d) as Column.
      unfold tracks_column in Column. rewrite zero_is_0 in Column. rewrite Same in Stores |- *.
      apply stored_as_sound; [easy| |].
      - apply covering_app; apply (covering_map _ _ _ _ _ _ (pooled_covering _ _ _ Column));
          now intros ? ? [].
      - intros r Found. step Found as [found|] Brackets. revert Found.
        apply stored_mean_sound; [easy| |easy]. revert Brackets.
        apply (pooled_try _ _ _ _ _ Column). intros c both cell [Score Value] Found.
        unfold cell_brackets in Found. step Found as [x|] X. step Found as [v|] V.
        injection Found as <-. split; [apply (bracket_of_sound _ _ _ _ Score X)|].
        apply (bracket_of_sound _ _ _ _ Value V).
    Qed.

    Theorem pool_weigh_sound how width : Forall is_result (map fst cells) ->
      Forall2 (tracks s) (pool_weigh s C how width groups) (weigh D how width cells).
    Proof.
      intros Results. pose proof scores_sound as Scores.
      pose proof (softmax_weight_sound _ _ Scores some_score) as Softmax_weights.
      assert (Each : forall output output',
        (forall d, (d < width)%nat -> tracks s (output d) (output' d)) ->
        Forall2 (tracks s)
          (map (fun d => after C (members (map_pool fst groups)) (rounded C (output d)))
             (seq 0 width))
          (map (fun d => after D (map fst cells) (rounded D (output' d))) (seq 0 width))).
      { intros output output' Outputs. apply maps_related. intros d Member%in_seq.
        apply after_covering; [now apply pooled_covering|]. apply Related, Outputs. lia. }
      unfold pool_weigh, weigh. cbv zeta. rewrite <- (proj1 Covered).
      change (arithmetic_of D) with a. destruct how.
      - assert (Either : forall l m l' m', (a = Stored -> Forall2 (tracks s) l l') ->
          Forall2 (tracks s) m m' -> Forall2 (tracks s)
            match a with Stored => l | _ => m end match a with Stored => l' | _ => m' end)
          by (clear; destruct a; auto).
        apply Either; [intros; apply maps_related; auto using pool_softmax_sound|].
        apply Each. auto using weighted_total_sound.
      - apply Each. intros d _. apply weighted_total_sound.
        destruct Softmax_weights as (w & -> & Weight). eexists. split; [apply map_map|].
        intros b x Member Tracks%(Weight _ _ Member). clear Each. operations. follow.
      - apply Each, pool_average_sound.
      - apply Each. auto using unknown_tracks.
      - apply Each. auto using unknown_tracks.
      - apply Each. intros d _. apply weighted_total_sound. exists (fun x => x). now rewrite map_id.
      - apply Each. auto using weighted_total_sound, sparsemax_weight_sound.
    Qed.
  End Cells.

  Lemma score_is_result nodes h own members : scores_ignore_order h = true ->
    is_result (fst (cell D nodes h own members)).
  Proof.
    assert (Through : forall change edge x, is_result x -> is_result (through D change edge x)).
    { intros [p|] edge x Result; [|easy]. intros Same [Fault]%Bool.orb_false_iff%proj1
        %Bool.orb_false_iff. revert Fault. rewrite Same. now apply rounded_is_rounded, is_stepwise. }
    unfold scores_ignore_order, cell. destruct (head_mask h), (age_bias h); try easy. intros _.
    rewrite sees_all. apply Through, Through, result_is_result.
  Qed.
End Heads.
