(** A shrunken memory of enclosures serves as well as the whole real one. *)
From Coq Require Import Permutation.
From Attest Require Export Soundness.Looking Soundness.Peaks Soundness.Cells.
Open Scope Z_scope.

Local Notation head := Head.head.
Local Notation rows_by rel := (Forall2 (Forall2 (Forall2 rel))).

Lemma Forall2_through {A B C} (P : A -> B -> Prop) (Q : B -> C -> Prop) (R : A -> C -> Prop) l m k :
  (forall a b c, P a b -> Q b c -> R a c) -> Forall2 P l m -> Forall2 Q m k -> Forall2 R l k.
Proof. intros Step First. revert k. induction First; inversion 1; eauto. Qed.

Lemma Forall2_mapped {A B C} (P : A -> B -> Prop) (Q : C -> B -> Prop) f l m :
  (forall a b, P a b -> Q (f a) b) -> Forall2 P l m -> Forall2 Q (map f l) m.
Proof. induction 2; simpl; auto. Qed.

Lemma same_lists_sound {A B} same (rel : A -> B -> Prop) :
  (forall a b c, same a b = true -> rel a c -> rel b c) ->
  forall l m k, same_lists same l m = true -> Forall2 rel l k -> Forall2 rel m k.
Proof.
  intros Same l m k E All. revert m E. induction All; intros [|b m]; try easy.
  intros [First Rest]%both. eauto.
Qed.

Lemma same_lists_map {A B} same (f : A -> B) : (forall a b, same a b = true -> f a = f b) ->
  forall l m, same_lists same l m = true -> map f l = map f m.
Proof.
  intros Same. induction l; intros [|b m]; try easy. intros [First Rest]%both. simpl. f_equal; auto.
Qed.

Section Remembering.
  Context (s : setting) (a : arithmetic) (f : format) (Covers : covers s a f) (n : network).
  Let C := real a f.
  Local Notation number := Calculator.number.

  (** From now on, a head makes as much of the rows [kept] as of all rows [past]. *)
  Definition serves_head (h : head) (kept past : memory number) : Prop :=
    forall blanks newer own, all_blank blanks ->
      Forall2 (stands_in s) (look (attend C (nodes n) h) blanks (newer ++ kept) own)
                            (look (attend C (nodes n) h) blanks (newer ++ past) own).

  Definition serves (st : step) (kept whole : memory number) : Prop :=
    match st with
    | Attend h => serves_head h kept whole
    | Recur _ _ _ | Evolve _ _ _ => last_vector kept = last_vector whole
    | _ => True
    end.

  Definition remembers (st : step) (m : memory estimate) (whole : memory number) : Prop :=
    exists kept, rows_by (tracks s) m kept /\ serves st kept whole.

  Lemma vector_stands_in (v : list number) : Forall2 (stands_in s) v v.
  Proof. apply Forall2_same. intros. apply stands_in_refl. Qed.

  Lemma rows_stand_in (m : memory number) : rows_by (stands_in s) m m.
  Proof. do 2 (apply Forall2_same; intros). apply vector_stands_in. Qed.

  Lemma serves_trans h m1 m2 m3 : serves_head h m1 m2 -> serves_head h m2 m3 -> serves_head h m1 m3.
  Proof. intros First Second ? ? ? ?. eapply Forall2_through; eauto using stands_in_trans. Qed.

  Lemma serves_alike h kept past :
    (forall blanks newer own, all_blank blanks ->
       look (attend C (nodes n) h) blanks (newer ++ kept) own =
       look (attend C (nodes n) h) blanks (newer ++ past) own) -> serves_head h kept past.
  Proof. intros Same ? ? ? ?. rewrite Same by easy. apply vector_stands_in. Qed.

  Lemma look_related {A B} (rel : A -> B -> Prop) D E h blanks blanks' past past' own own' :
    related rel D E -> Forall2 (row_related rel) blanks blanks' -> rows_by rel past past' ->
    Forall2 (Forall2 rel) own own' ->
    Forall2 rel (look (attend D (nodes n) h) blanks past own) (look (attend E (nodes n) h) blanks' past' own').
  Proof.
    intros Related Blanks Past Own. unfold look. rewrite !rev_append_rev.
    apply attend_related; [exact Related| |now repeat split]. apply Forall2_app; [|exact Blanks].
    apply rev_related. apply (Forall2_cons _ _ Own) in Past. generalize 0.
    induction Past; constructor; [now repeat split|auto].
  Qed.

  (** * Sameness *)

  Lemma same_exact_sound x y : same_exact x y = true -> real_of x = real_of y.
  Proof. unfold same_exact. now destruct (compared_sound x y). Qed.

  Lemma same_number_means x y : same_number x y = true -> exists u v,
    x = fresh (Known u) /\ y = fresh (Known v) /\
    real_of (low_end u) = real_of (low_end v) /\ real_of (high_end u) = real_of (high_end v).
  Proof.
    destruct x as [[u| |] [] []]; try easy. destruct y as [[v| |] [] []]; try easy.
    intros [Low%same_exact_sound High%same_exact_sound]%both. now exists u, v.
  Qed.

  Lemma same_number_sound x y r : same_number x y = true -> tracks s x r -> tracks s y r.
  Proof.
    intros (u & v & -> & -> & Low & High)%same_number_means. unfold tracks. cbn. unfold within.
    now rewrite Low, High.
  Qed.

  Lemma same_memory_sound st m m' whole :
    same_lists same_row m m' = true -> remembers st m whole -> remembers st m' whole.
  Proof.
    intros Same (kept & Tracks & Serves). exists kept. split; [|exact Serves]. revert Same Tracks.
    repeat apply same_lists_sound. exact same_number_sound.
  Qed.

  (** * Rows that repeat *)

  Definition exact_value (x : estimate) : number :=
    exactly match enclosed x with Known u => real_of (low_end u) | _ => 0%R end.
  Local Notation exact_row := (map (map exact_value)).

  Lemma exact_value_tracked x : is_exact x = true -> tracks s x (exact_value x).
  Proof.
    destruct x as [[[v|]| |] [] []]; try easy. intros _. apply fresh_tracks.
    split; [reflexivity|now apply within_point].
  Qed.

  Lemma exact_value_stands_in x r : is_exact x = true -> tracks s x r -> stands_in s (exact_value x) r.
  Proof.
    destruct x as [[[v|]| |] [] []]; try easy. intros _ [[Fault Value%within_point] Peak].
    split; [now symmetry|]. split; [now symmetry|]. intros I L. cbn.
    generalize (two_power_positive I). split; [intros _; now apply (Peak I L)|lra].
  Qed.

  Lemma all_mapped {A B C'} (test : A -> bool) (g : A -> B) (P : A -> C' -> Prop) (Q : B -> C' -> Prop) :
    (forall x r, test x = true -> P x r -> Q (g x) r) ->
    forall l m, all test l = true -> Forall2 P l m -> Forall2 Q (map g l) m.
  Proof. intros Step l m Test All. induction All; [constructor|]. apply both in Test as []. simpl. auto. Qed.

  Lemma all_tracked {A B} (test : A -> bool) (g : A -> B) (P : A -> B -> Prop) :
    (forall x, test x = true -> P x (g x)) -> forall l, all test l = true -> Forall2 P l (map g l).
  Proof. intros Step. induction l; [constructor|]. intros []%both. simpl. auto. Qed.

  Lemma same_row_exact u v : same_row u v = true -> exact_row u = exact_row v.
  Proof.
    repeat apply same_lists_map. intros x y (? & ? & -> & -> & Low & _)%same_number_means.
    unfold exact_value. cbn. now rewrite Low.
  Qed.

  Lemma without_repeats_member {A} same (x : A) l : forall earlier,
    In x (without_repeats same earlier l) -> In x l.
  Proof.
    induction l as [|y l IH]; intros earlier; cbn [without_repeats]; [easy|].
    destruct ((2 <=? length earlier)%nat &&& existsb (same y) earlier); simpl; [eauto|intros [|]; eauto].
  Qed.

  Lemma leftmost_without_repeats width (cell_of : list (list number) -> _) first last l : forall earlier,
    let cells l := first ++ map (fun v => cell_of (exact_row v)) (rev earlier ++ l) ++ last in
    weigh C Leftmost width (cells (without_repeats same_row earlier l)) = weigh C Leftmost width (cells l).
  Proof.
    cbv zeta. induction l as [|v l IH]; intros earlier; [reflexivity|]. cbn [without_repeats].
    destruct ((2 <=? length earlier)%nat &&& existsb (same_row v) earlier) eqn:Repeats.
    - apply both in Repeats as [Two%Nat.leb_le (twin & Earlier & Same%same_row_exact)%existsb_exists].
      rewrite IH, !map_app, <- !app_assoc, !(app_assoc first). symmetry. apply leftmost_repeat.
      + rewrite app_length, map_length, rev_length. lia.
      + apply in_or_app. right. apply in_map_iff. exists twin. now rewrite Same, <- in_rev.
    - generalize (IH (v :: earlier)). cbn [rev]. now rewrite <- !app_assoc.
  Qed.

  Lemma repeats_are_not_needed h past : head_looks_back h = true -> picks_one h = true ->
    serves_head h (map exact_row (preferred h (without_repeats same_row [] (preferred h past))))
      (map exact_row past).
  Proof.
    intros Back Picks. apply serves_alike. intros blanks newer own _.
    assert (is_ageless h = true /\ (head_selection h = Leftmost \/ head_selection h = Rightmost))
      as [Ageless Kind] by (unfold picks_one in Picks; destruct (head_selection h); now auto).
    destruct (preferred h past) as [|first rest] eqn:Order.
    { unfold preferred in *. destruct Kind as [Kind|Kind]; rewrite Kind in *; [|now subst].
      now rewrite <- (rev_involutive past), Order. }
    destruct (look_by_cells C n h Back blanks own Ageless) as (cell_of & others & width & Cells).
    unfold preferred in *. rewrite !Cells.
    - rewrite <- Order. destruct Kind as [-> | ->].
      + rewrite !rev_app_distr, <- !map_rev, rev_involutive, !map_app, !map_map, <- !app_assoc.
        apply (leftmost_without_repeats width cell_of [] _ (rev past) []).
      + unfold C. rewrite !rightmost_is_leftmost, !(rev_app_distr _ others), <- !(map_rev cell_of).
        rewrite !rev_involutive, !map_app, !map_map, !app_assoc.
        generalize (leftmost_without_repeats width cell_of (rev others ++ map cell_of newer) [] past []).
        cbv beta zeta. now rewrite !app_nil_r.
    - intros [_ ->%map_eq_nil]%app_eq_nil. now destruct (head_selection h).
    - intros [_ Empty%map_eq_nil%(f_equal (@length _))]%app_eq_nil.
      now destruct Kind as [Kind|Kind]; rewrite Kind, ?rev_length in Empty.
  Qed.

  (** * Rows in another order *)

  Lemma order_is_not_needed h past past' : head_looks_back h = true -> ignores_order a h = true ->
    Permutation past past' -> serves_head h past' past.
  Proof.
    intros Back Ignores Shuffled. apply serves_alike. intros blanks newer own _.
    destruct past as [|v past]; [now apply Permutation_nil in Shuffled as ->|].
    unfold ignores_order in Ignores. step Ignores as [| |] Arithmetic. step Ignores as [] Selection.
    destruct (look_by_cells C n h Back blanks own Ignores) as (cell_of & others & width & Cells).
    rewrite !Cells, Selection.
    - apply softmax_in_any_order. now rewrite <- !Permutation_rev, Shuffled.
    - now intros []%app_eq_nil.
    - now intros [_ ->]%app_eq_nil; apply Permutation_sym, Permutation_nil in Shuffled.
  Qed.

  Lemma newest_in_place_permutes m : Permutation m (newest_in_place m).
  Proof.
    destruct m as [|newest older]; [easy|]. unfold newest_in_place.
    induction older as [|v older IH]; cbn [inserted]; [easy|].
    destruct BigZ.ltb; [|easy]. rewrite <- IH. constructor.
  Qed.

  Lemma newest_in_place_sound h m whole : head_looks_back h = true -> ignores_order a h = true ->
    remembers (Attend h) m whole -> remembers (Attend h) (newest_in_place m) whole.
  Proof.
    intros Back Ignores (kept & Tracks & Serves).
    destruct (Permutation_Forall2 (newest_in_place_permutes m) Tracks) as (moved & Shuffled & Still).
    exists moved. split; [exact Still|]. apply (serves_trans _ _ kept); [|exact Serves].
    now apply order_is_not_needed.
  Qed.

  (** * Shrinking *)

  Lemma first_few_related {A B} (rel : A -> B -> Prop) l m :
    Forall2 rel l m -> forall count, Forall2 rel (first_few count l) (first_few count m).
  Proof. induction 1; intros count; cbn [first_few]; [|destruct (0 <? count)]; auto. Qed.

  Lemma without_repeats_sound h m whole :
    head_looks_back h = true -> picks_one h = true -> all (all (all is_exact)) m = true ->
    remembers (Attend h) m whole ->
    remembers (Attend h) (preferred h (without_repeats same_row [] (preferred h m))) whole.
  Proof.
    intros Back Picks Exact (kept & Tracks & Serves). eexists. split.
    - apply (all_tracked (all (all is_exact)) exact_row).
      + do 2 apply all_tracked. exact exact_value_tracked.
      + assert (Member : forall v (l : memory estimate), In v (preferred h l) -> In v l).
        { unfold preferred. intros v l. destruct (head_selection h); auto. apply in_rev. }
        rewrite all_true in *. intros v Kept%Member%without_repeats_member%Member. auto.
    - apply (serves_trans _ _ _ _ (repeats_are_not_needed h m Back Picks)).
      apply (serves_trans _ _ kept); [|exact Serves]. intros blanks newer own _.
      apply look_related; [apply real_related| | |generalize (rows_stand_in [own]); now inversion 1].
      + apply Forall2_same. intros r _. repeat split. generalize (rows_stand_in [vectors r]). now inversion 1.
      + apply Forall2_app; [apply rows_stand_in|]. revert Exact Tracks.
        do 3 apply all_mapped. exact exact_value_stands_in.
  Qed.

  Lemma still_needed_sound h m whole : head_looks_back h = true ->
    remembers (Attend h) m whole -> remembers (Attend h) (still_needed a h m) whole.
  Proof.
    intros Back Remembers. unfold still_needed. destruct (head_mask h) eqn:Mask.
    1-5: destruct (picks_one h &&& all (all (all is_exact)) m) eqn:E;
      [apply both in E as []; now apply without_repeats_sound|].
    1-5: destruct ignores_order eqn:Ignores; [now apply newest_in_place_sound|easy].
    destruct Remembers as (kept & Tracks & Serves). exists (first_few (width - 1) kept).
    split; [now apply first_few_related|]. apply (serves_trans _ _ kept); [|exact Serves].
    apply serves_alike. intros. now apply look_in_window.
  Qed.

  Lemma unmarked_tracks u v : Forall2 (Forall2 (tracks s)) u v -> Forall2 (Forall2 (tracks s)) (unmarked u) v.
  Proof.
    apply Forall2_mapped. intros ? ?. apply Forall2_mapped. intros x r [Described Bounds].
    split; [exact Described|]. intros I L. split; [apply (Bounds I L)|easy].
  Qed.

  Lemma shrink_sound st m whole : looks_back st = true -> remembers st m whole -> remembers st (shrink a st m) whole.
  Proof.
    intros Back (kept & Tracks & Serves). destruct st; try (exists []; split; [constructor|exact I]).
    2, 3: exists kept; split; [revert Tracks; apply Forall2_mapped, unmarked_tracks|exact Serves].
    destruct Tracks as [|newest real_newest older real_older Newest Older];
      [exists []; split; [constructor|exact Serves]|].
    apply still_needed_sound; [exact Back|]. exists (keys_and_values h real_newest :: real_older). split.
    - constructor; [|exact Older]. apply unmarked_tracks. unfold keys_and_values.
      rewrite (lengths_agree _ _ _ Newest). follow.
    - eapply serves_trans; [|exact Serves]. apply serves_alike. intros blanks newer own Blanks.
      apply look_agrees; [exact Back|exact Blanks|].
      apply Forall2_app; [|constructor; [apply keys_and_values_agree|]]; now apply Forall2_same.
  Qed.

  (** * One token *)

  Let Related : related (tracks s) (enclosing s) C := enclosing_related s a f Covers.

  Lemma first_memory_sound st : remembers st (first_memory (enclosing s) st) (first_memory C st).
  Proof.
    exists (first_memory C st). generalize (initial_of_related _ _ _ Related st).
    destruct st; repeat constructor; auto. now apply serves_alike.
  Qed.

  (** The checker's row may stand at another position, if no step reads that. *)
  Definition tracks_row (timed : bool) (r : row estimate) (real_row : row number) : Prop :=
    token r = token real_row /\ (timed = true -> position r = position real_row) /\
    Forall2 (Forall2 (tracks s)) (vectors r) (vectors real_row).

  Lemma one_row_step timed st kept whole r real_row :
    match st with Attend _ => False | _ => True end -> (reads_position st = true -> timed = true) ->
    serves st kept whole -> tracks_row timed r real_row ->
    step_function C (nodes n) st [] (last_vector kept) (Row (token r) (position r) (vectors real_row)) =
    step_function C (nodes n) st [] (last_vector whole) real_row.
  Proof.
    intros Alone Timed Serves (-> & Position & _).
    destruct (reads_position st) eqn:Reads.
    - rewrite (Position (Timed eq_refl)). destruct real_row, st; reflexivity || discriminate Reads.
    - destruct st as [? [|? [|]]| | | | | | | | | | |]; try discriminate Reads; try contradiction;
        cbn [serves] in Serves; try rewrite Serves; reflexivity.
  Qed.

  Lemma stage_tracks timed st blanks real_blanks m whole r real_row :
    (reads_position st = true -> timed = true) ->
    Forall2 (row_related (tracks s)) blanks real_blanks -> all_blank real_blanks ->
    remembers st m whole -> tracks_row timed r real_row ->
    let next := stage (enclosing s) n st blanks m r in
    let real_next := stage C n st real_blanks whole real_row in
    remembers st (fst next) (fst real_next) /\ tracks_row timed (snd next) (snd real_next).
  Proof.
    intros Timed Blanks AllBlank (kept & Tracks & Serves) Own. pose proof Own as (Token & Position & Vectors).
    assert (Extended : forall u v, Forall2 (tracks s) u v -> tracks_row timed (extend r u) (extend real_row v)).
    { repeat split; auto. apply Forall2_app; auto. }
    assert (Alone : match st with Attend _ => False | _ => True end ->
      Forall2 (tracks s) (step_function (enclosing s) (nodes n) st [] (last_vector m) r)
                         (step_function C (nodes n) st [] (last_vector whole) real_row)).
    { intros NoHead. rewrite <- (one_row_step _ _ _ _ _ _ NoHead Timed Serves Own).
      apply step_function_related; [exact Related|constructor|unfold last_vector; follow|now repeat split]. }
    destruct st; cbn [stage fst snd].
    all: try (specialize (Alone I); split; [|now apply Extended];
              eexists; split; [repeat constructor; exact Alone|easy]).
    split.
    - exists (vectors real_row :: kept). split; [now constructor|]. intros ? newer own.
      generalize (Serves blanks0 (newer ++ [vectors real_row]) own). now rewrite <- !app_assoc.
    - apply Extended. eapply Forall2_through; [apply tracks_instead| |exact (Serves _ [] _ AllBlank)].
      now apply look_related.
  Qed.

  Fixpoint remember_all (l : list step) (ms : list (memory estimate)) (wholes : list (memory number)) : Prop :=
    match l with
    | [] => True
    | st :: l => remembers st (hd [] ms) (hd [] wholes) /\ remember_all l (tl ms) (tl wholes)
    end.

  Lemma first_memories_sound : remember_all (all_steps n) (first_memories (enclosing s) n) (first_memories C n).
  Proof. unfold first_memories. induction (all_steps n); split; auto. apply first_memory_sound. Qed.

  Lemma shrink_all_sound l : forallb looks_back l = true ->
    forall ms wholes, remember_all l ms wholes -> remember_all l (shrink_all a l ms) wholes.
  Proof.
    induction l; [easy|]. intros []%andb_prop ms wholes []. split; [now apply shrink_sound|now apply IHl].
  Qed.

  Lemma same_memories_sound l : forall ms ms' wholes,
    same_lists (same_lists same_row) ms ms' = true -> remember_all l ms wholes -> remember_all l ms' wholes.
  Proof.
    induction l; [easy|]. intros [|m ms] [|m' ms'] wholes; try easy. intros []%both [].
    split; [eapply same_memory_sound|eapply IHl]; eassumption.
  Qed.

  Lemma stages_track timed l : (existsb reads_position l = true -> timed = true) ->
    forall blanks real_blanks ms wholes r real_row,
    Forall2 (row_related (tracks s)) blanks real_blanks -> all_blank real_blanks ->
    remember_all l ms wholes -> tracks_row timed r real_row ->
    let next := stages (enclosing s) n l blanks ms r in
    let real_next := stages C n l real_blanks wholes real_row in
    remember_all l (fst next) (fst real_next) /\ tracks_row timed (snd next) (snd real_next).
  Proof.
    induction l as [|st l IH]; intros Timed blanks real_blanks ms wholes r real_row Blanks AllBlank; [easy|].
    intros [First Rest] Own. cbn [existsb] in Timed. rewrite Bool.orb_true_iff in Timed.
    destruct (stage_tracks timed st _ _ _ _ _ _ (fun H => Timed (or_introl H)) Blanks AllBlank First Own)
      as [Memory Out].
    destruct (IH (fun H => Timed (or_intror H)) _ _ _ _ _ _ (run_step_related _ _ _ Related n st _ _ Blanks)
                (run_step_blank C n st _ AllBlank) Rest Out).
    rewrite !stages_step. now cbn [fst snd remember_all hd tl].
  Qed.

  Theorem advance_tracks timed ms wholes r real_row :
    (existsb reads_position (all_steps n) = true -> timed = true) ->
    remember_all (all_steps n) ms wholes -> tracks_row timed r real_row ->
    let next := advance (enclosing s) n ms r in
    let real_next := advance C n wholes real_row in
    remember_all (all_steps n) (fst next) (fst real_next) /\ tracks_row timed (snd next) (snd real_next).
  Proof.
    intros Timed. apply stages_track; [exact Timed| |apply first_rows_blank].
    unfold first_rows. destruct at_blank; repeat constructor.
  Qed.
End Remembering.
