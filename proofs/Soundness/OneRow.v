(** A few pools cover every input that one row of a matching head can meet. *)
From Flocq Require Import Core.
From Attest Require Export Checker.OneHead Soundness.Multisets.
Open Scope R_scope.

(** * The tokens' share of the weight *)

Definition share (tokens blank : R) : R := tokens / (tokens + blank).

Lemma share_rises w w' b b' : 0 <= w <= w' -> 0 < b' <= b -> share w b <= share w' b' <= 1.
Proof.
  intros W B. pose proof (Rmult_le_compat w w' b' b). unfold share.
  split; apply (Rmult_le_reg_r ((w + b) * (w' + b'))); try (apply Rmult_lt_0_compat; lra);
    field_simplify; nra.
Qed.

Lemma mean_is_share {A} (score value : A -> R) cells blank l : Permutation cells (blank :: l) ->
  value blank = 0 -> (forall c, In c l -> value c = 1) ->
  softmax_mean score value cells = share (sum (fun c => exp (score c)) l) (exp (score blank)).
Proof.
  intros Same Zero Ones. unfold softmax_mean, share. rewrite !(sum_in_any_order _ _ _ Same). simpl.
  rewrite Zero, (sum_ext _ (fun c => exp (score c))) by (intros c ->%Ones; lra). f_equal; lra.
Qed.

Lemma pooled_labelled {A B} (rel : A -> B -> Prop) groups l : pooled rel groups l ->
  exists pairs, pooled (fun a p => fst p = a) groups pairs /\ Permutation l (map snd pairs) /\
    forall p, In p pairs -> rel (fst p) (snd p).
Proof.
  induction 1 as [|g groups part rest l (Some_member & Count & Each) _ (pairs & Pooled & Rest & All)
    Same]; [exists []; now repeat constructor|].
  exists (map (pair (snd g)) part ++ pairs). split; [|split].
  - econstructor; [|exact Pooled|reflexivity]. split; [now destruct part|].
    split; [now rewrite map_length|now intros ? (? & <- & _)%in_map_iff].
  - now rewrite Same, Rest, map_app, map_map, map_id.
  - intros p [(b & <- & ?)%in_map_iff|]%in_app_or; cbn; auto.
Qed.

(** * Kinds of token *)

Definition has_kinds : pool (list Z) -> list Z -> Prop := pooled (fun kind b => In b kind).

Lemma some_of_sound low high kind l : (low <= length_of l <= high)%Z ->
  (l = [] -> high <= 0)%Z -> incl l kind -> has_kinds (some_of low high kind) l.
Proof.
  unfold some_of, length_of. intros Count Empty Within. destruct (Z.leb_spec high 0).
  { destruct l; [constructor|cbn [length] in Count; lia]. }
  apply pooled_group. split; [intros ?%Empty; lia|split; [|easy]]. apply from_ends_sound.
  rewrite !real_of_whole, INR_IZR_INZ. split; now apply IZR_le.
Qed.

Lemma exactly_so_many count kind l :
  length_of l = count -> incl l kind -> has_kinds (some_of count count kind) l.
Proof. intros <-. apply some_of_sound; [lia|now intros ->]. Qed.

Lemma is_possible others l : has_kinds others l -> is_impossible others = false.
Proof.
  intros [Left _]%pooled_covering. apply none_exists. now intros [|] (? & _ & ?)%Left.
Qed.

Lemma sorted_by {A} (test : A -> bool) l :
  Permutation l (filter test l ++ filter (fun a => negb (test a)) l).
Proof.
  induction l as [|a l IH]; [easy|]. cbn. destruct (test a); [now constructor|].
  now apply Permutation_cons_app.
Qed.

Lemma round_twice f x : round_to f (round_to f x) = round_to f x.
Proof.
  apply Rminus_diag_uniq, Rabs_eq_R0, Rle_antisym; [|apply Rabs_pos].
  generalize (round_to_is_nearest f (round_to f x) x). now rewrite (Rminus_diag_eq (round_to f x)), Rabs_R0.
Qed.

Section Bounding.
  Context (s : setting) (a : arithmetic) (f : format).
  Context (Covered : covers s a f) (Exact : has_exact_sums s = true).
  Local Notation C := (enclosing s).
  Local Notation D := (real a f).

  Lemma stored_bracket_sound b x r :
    stored_bracket s b = Some r -> within b x -> within r (round_to f x).
  Proof. intros Found X. exact (round_bracket_sound _ _ _ _ _ _ _ (proj2 Covered) X Found). Qed.

  Lemma halves_sound low high parts x : halves s low high = Some parts ->
    within (Span low high) x -> on_grid f x -> exists part, In part parts /\ within part x.
  Proof.
    unfold halves. generalize (halfway low high). intros middle Found X Grid.
    step Found as [nearest|] Nearest. set (gap := low_end _) in Found.
    assert (Gap : real_of gap <= Rabs (x - real_of middle)).
    { rewrite <- Grid. eapply Rle_trans; [|apply round_to_is_nearest].
      apply size_of_sound, difference_of_sound, within_itself.
      apply (stored_bracket_sound _ _ _ Nearest), within_itself. }
    clearbody gap. cbn [every_one] in Found. step Found as [lower|] Lower.
    destruct (stored_bracket s (Span _ high)) as [upper|] eqn:Upper; [|easy]. injection Found as <-.
    rewrite <- Grid. unfold Rabs in Gap. destruct Rcase_abs; [exists lower|exists upper];
      (split; [simpl; auto|]); (eapply stored_bracket_sound; [eassumption|]); to_ends; lra.
  Qed.

  Lemma passes_throughout_sound test x depth : is_rounded f x -> forall b, tracks s b x ->
    passes_throughout s depth test b = true -> exists part, tracks s part x /\ test part = true.
  Proof.
    intros Rounded. induction depth as [|depth IH]; intros b Tracks H; cbn [passes_throughout] in H;
      (destruct (test b) eqn:Whole; [now exists b|]); [easy|].
    destruct Tracks as [Value Peak]. step H as [[|low high]| |] Ends. step H as [parts|] Halves.
    destruct Value as [Sound Value].
    destruct (halves_sound _ _ _ _ Halves Value (Rounded Sound)) as (part & Member & Within).
    rewrite all_true in H. refine (IH _ _ (H _ Member)). split; [easy|]. intros I Limit.
    split; [now apply Peak|easy].
  Qed.

  (** * One row *)

  Context (own : Z) (tokens : list Z) (cell_of : Z -> estimate * estimate) (matches : Z -> bool).
  Context (is_right : bool -> estimate -> bool) (score carried : Z -> number).
  Context (Cells : forall b, tracks s (fst (cell_of b)) (score b) /\ tracks s (snd (cell_of b)) (carried b)).
  Context (Blank : value (carried 0) = 0) (Ones : forall b, In b tokens -> value (carried b) = 1).

  Definition head_output (x : list Z) : number :=
    coordinate D (weigh D Softmax 1 (map (fun b => (score b, [carried b])) (x ++ [0%Z]))) 0.

  Definition ends_right (has_match : bool) (x : list Z) : Prop :=
    exists b, tracks s b (head_output x) /\ is_right has_match b = true.

  Lemma accepts_sound has_match b x : tracks s b (head_output x) ->
    accepts s is_right has_match b = true -> ends_right has_match x.
  Proof.
    apply passes_throughout_sound.
    assert (Rounds : forall v, is_rounded f (round_number a f v)).
    { intros v. unfold is_rounded, round_number. destruct (faulty v) eqn:Fault; [congruence|].
      intros _. destruct (exact_sums_sound _ _ _ Covered Exact) as [->|[-> _]]; apply round_twice. }
    unfold head_output. clear - Rounds. destruct a; [apply Rounds|..];
      intros [[Sound _]%Bool.orb_false_iff _]%Bool.orb_false_iff; exact (Rounds _ Sound).
  Qed.

  Lemma merged_cell_sound kind b : In b kind ->
    tracks s (fst (merged_cell cell_of kind)) (score b) /\
    tracks s (snd (merged_cell cell_of kind)) (carried b).
  Proof. split; (eapply merged_sound; [|apply Cells]); auto using in_map. Qed.

  Let weight_of (x : list Z) : R := sum (fun b => exp (value (score b))) x.

  Section Stored.
    Context (Stores : covers s Stored f).

    Lemma extreme_mean_sound of_token of_blank blank scores (pairs : list (bracket * Z)) r :
      pooled (fun b p => fst p = b) scores pairs ->
      extreme_mean s C of_token of_blank blank scores = Some r ->
      within r (round_to f (share (sum (fun p => exp (real_of (of_token (fst p)))) pairs)
                              (exp (real_of (of_blank blank))))).
    Proof.
      intros Pooled Found. set (first := (real_of (of_blank blank), 0)).
      set (rest := map (fun p => (real_of (of_token (fst p)), 1)) pairs).
      apply (stored_mean_sound s f Stores fst snd _ (first :: rest)) in Found; [| |easy].
      - rewrite (mean_is_share _ _ _ first rest) in Found; try easy.
        + unfold rest in Found. now rewrite sum_map in Found.
        + now intros ? (? & <- & _)%in_map_iff.
      - apply (pooled_app _ [_] [_]).
        + apply pooled_single. split; [apply within_itself|apply within_zero].
        + apply (pooled_each _ _ _ _ _ _ Pooled). intros ? p <-.
          split; [apply within_itself|apply (within_two_to 0)].
    Qed.

    Lemma mean_range_sound goes_on scores l more r :
      pooled (fun c b => tracks s c (score b)) scores l -> (goes_on = false -> more = []) ->
      mean_range s C goes_on (fst (cell_of 0)) scores = Some r ->
      within r (round_to f (share (weight_of (l ++ more)) (exp (value (score 0))))).
    Proof.
      intros Pooled No_more Found. unfold mean_range in Found. step Found as [blank|] Of_blank.
      step Found as [brackets|] Brackets. step Found as [lightest|] Lightest.
      step Found as [heaviest|] Heaviest. injection Found as <-.
      apply (bracket_of_sound _ _ _ _ (proj1 (Cells _))) in Of_blank as [_ [Below Above]].
      apply (pooled_try _ (fun c b => within c (value (score b))) _ _ _ Pooled) in Brackets;
        [|intros c found b Tracks Known; apply (bracket_of_sound _ _ _ _ Tracks Known)].
      apply pooled_labelled in Brackets as (pairs & Pairs & Same & Within).
      apply (extreme_mean_sound _ _ _ _ _ _ Pairs) in Lightest.
      assert (Positive : forall A (g : A -> R) l, 0 <= sum (fun c => exp (g c)) l).
      { intros. apply sum_nonnegative. intros. apply Rlt_le, exp_pos. }
      unfold weight_of. rewrite sum_app, (sum_in_any_order _ _ _ Same), sum_map.
      set (known := sum _ pairs) in |- *. set (rest := sum _ more).
      assert (0 <= known /\ 0 <= rest) as [] by (split; apply Positive).
      set (mean := share _ _) in |- *.
      assert (exists top, within heaviest (round_to f top) /\ mean <= top) as (top & Top & Under).
      { destruct goes_on; eexists.
        - split; [apply (stored_bracket_sound _ _ _ Heaviest), within_two_to|].
          pose proof (exp_pos (value (score 0))). eapply share_rises with (w := 0) (b := exp (value (score 0))); lra.
        - split; [apply (extreme_mean_sound _ _ _ _ _ _ Pairs Heaviest)|].
          apply share_rises; split; auto using exp_pos, exp_le; [lra|].
          unfold rest. rewrite No_more, Rplus_0_r by easy. apply sum_le.
          intros p []%Within. now apply exp_le. }
      apply (hull_sound _ _ _ _ _ Lightest Top). left. split; apply round_to_rises; [|easy].
      apply share_rises; split; auto using exp_pos, exp_le. apply Rle_trans with known; [|lra].
      apply sum_le. intros p []%Within. now apply exp_le.
    Qed.

    Lemma stored_passes_sound goes_on has_match others rest more x :
      stored_passes s C own tokens cell_of is_right goes_on has_match others = true ->
      incl x tokens -> Permutation x (own :: rest ++ more) -> has_kinds others rest ->
      (goes_on = false -> more = []) -> ends_right has_match x.
    Proof.
      intros H Within Same Kinds No_more. unfold stored_passes in H.
      rewrite (is_possible _ _ Kinds) in H. revert H. apply accepts_sound.
      unfold head_output. replace a with Stored by (destruct Stores, Covered; congruence).
      assert (Any : forall b, In b (x ++ [0%Z]) -> In b (0%Z :: tokens))
        by (intros b [|[|[]]]%in_app_or; simpl; auto).
      apply stored_as_sound; [easy| |].
      - rewrite !map_map. apply (covering_app _ [_] _ [_]); split.
        1, 3: intros ? [<-|[]]; eexists; split; [apply in_map, in_elt|apply merged_cell_sound, in_eq].
        1, 2: intros ? (b & <- & ?%Any)%in_map_iff; eexists; split; [now left|now apply merged_cell_sound].
      - intros r Found. set (cell := fun b => (score b, [carried b])).
        rewrite (mean_is_share _ _ _ (cell 0%Z) (map cell x)), sum_map, (sum_in_any_order _ _ _ Same).
        + revert Found. apply (mean_range_sound _ _ (own :: rest)); [|easy].
          rewrite <- (map_id (own :: rest)). apply (pooled_each (fun kind b => In b kind)).
          * apply (pooled_app _ [_] [_]); [apply pooled_single, in_eq|easy].
          * apply merged_cell_sound.
        + now rewrite <- Permutation_cons_append.
        + easy.
        + intros ? (b & <- & ?)%in_map_iff. now apply Ones, Within.
    Qed.
  End Stored.

  Context (Results : forall b, is_result a f (score b)).

  Lemma stepwise_passes_sound has_match others rest x :
    stepwise_passes s C own cell_of is_right has_match others = true ->
    Permutation x (own :: rest) -> has_kinds others rest -> ends_right has_match x.
  Proof.
    intros H Same Kinds. unfold stepwise_passes in H. rewrite (is_possible _ _ Kinds) in H.
    revert H. apply accepts_sound. unfold head_output, coordinate.
    apply nth_related; [|exact (zero_related _ _ _ (enclosing_related _ _ _ Covered))].
    apply pool_weigh_sound; [easy|easy| |now destruct x|].
    - apply (pooled_each (fun kind b => In b kind)).
      + apply (pooled_permutation _ _ ([0%Z] ++ [own] ++ rest)).
        { now rewrite <- Permutation_cons_append, Same. }
        do 2 (apply (pooled_app _ [_]); [apply pooled_single, in_eq|]). easy.
      + intros kind b []%merged_cell_sound. split; [|constructor]; easy.
    - apply Forall_map, Forall_map, Forall_forall. intros b _. apply Results.
  Qed.

  Lemma mixtures_pass_sound x yes no size : Permutation x (own :: yes ++ no) ->
    yes <> [] -> no <> [] -> incl yes (filter matches tokens) ->
    incl no (filter (fun b => negb (matches b)) tokens) -> (length_of yes + length_of no = size)%Z ->
    forall depth low high, (low <= length_of yes <= high)%Z ->
    mixtures_pass s C own tokens cell_of matches is_right depth size low high = true ->
    ends_right true x.
  Proof.
    intros Same Some_yes Some_no Yes No Size.
    induction depth as [|depth IH]; intros low high Count H; cbn [mixtures_pass] in H;
      (destruct (Z.ltb_spec high low); [lia|]); destruct stepwise_passes eqn:Whole; try easy.
    1, 2: apply (stepwise_passes_sound _ _ _ _ Whole Same), pooled_app; apply some_of_sound;
      (easy || lia).
    apply both in H as [[_ Lower]%both Upper].
    destruct (Z.le_gt_cases (length_of yes) ((low + high) / 2)); [revert Lower|revert Upper];
      apply IH; lia.
  Qed.

  Theorem row_passes_sound size x :
    row_passes s C own tokens cell_of matches is_right size = true ->
    (forall N, size = Some N -> length_of x = N) -> incl x tokens -> In own x ->
    ends_right (existsb matches x) x.
  Proof.
    intros H Length Within (before & later & Split)%in_split.
    assert (Sorted : exists yes no, Permutation x (own :: yes ++ no) /\
      incl yes (filter matches tokens) /\ incl no (filter (fun b => negb (matches b)) tokens)).
    { exists (filter matches (before ++ later)), (filter (fun b => negb (matches b)) (before ++ later)).
      split; [rewrite Split; symmetry; apply Permutation_cons_app; symmetry; apply sorted_by|].
      split; intros b [Member ?]%filter_In; apply filter_In; (split; [|easy]); apply Within;
        rewrite Split, <- Permutation_middle; now right. }
    clear Split. destruct Sorted as (yes & no & Same & Yes & No).
    replace (existsb matches x) with match yes with [] => matches own | _ => true end.
    2: { apply Bool.eq_iff_eq_true. rewrite existsb_exists. setoid_rewrite Same. destruct yes as [|b].
      - split; [eauto using in_eq|]. intros (b & [->|[_ ?%Bool.negb_true_iff]%No%filter_In] & ?); congruence.
      - split; [|easy]. exists b. split; [simpl; auto|]. eapply filter_In, Yes, in_eq. }
    assert (Size : forall N, size = Some N -> (length_of yes + length_of no = N - 1)%Z).
    { intros N <-%Length. unfold length_of. rewrite (Permutation_length Same). cbn [length].
      rewrite app_length. lia. }
    assert (One : forall b, In b yes -> has_kinds (some_of 1 1 (filter matches tokens)) [b]).
    { intros b ?%Yes. apply exactly_so_many; [easy|now intros ? [<-|[]]]. }
    unfold row_passes in H. destruct (exact_sums_sound _ _ _ Covered Exact) as [Kind|[Kind _]];
      rewrite <- (proj1 Covered), Kind in H.
    - pose proof Covered as Stores. rewrite Kind in Stores.
      destruct size as [N|]; apply both in H as [Without With]; destruct yes as [|b yes].
      + apply (stored_passes_sound Stores _ _ _ no [] _ Without); rewrite ?app_nil_r; try easy.
        apply exactly_so_many; [now apply Size|easy].
      + apply (stored_passes_sound Stores _ _ _ ([b] ++ yes ++ no) [] _ With); rewrite ?app_nil_r; try easy.
        apply pooled_app; [apply One, in_eq|apply exactly_so_many].
        * specialize (Size _ eq_refl). unfold length_of in *. rewrite app_length. cbn [length] in Size. lia.
        * intros c ?. apply Within. rewrite Same. now do 2 right.
      + apply (stored_passes_sound Stores _ _ _ [] no _ Without); (easy || constructor).
      + apply (stored_passes_sound Stores _ _ _ [b] (yes ++ no) _ With); try easy. apply One, in_eq.
    - destruct size as [N|]; [specialize (Size _ eq_refl)|easy].
      apply both in H as [[Without All]%both Mixed]. destruct yes as [|b yes]; [|destruct no as [|c no]].
      + now apply (stepwise_passes_sound _ _ _ _ Without Same), exactly_so_many.
      + rewrite app_nil_r in Same. rewrite Z.add_0_r in Size.
        now apply (stepwise_passes_sound _ _ _ _ All Same), exactly_so_many.
      + revert Mixed. apply (mixtures_pass_sound _ _ _ _ Same); try easy.
        unfold length_of in *. cbn [length] in *. lia.
  Qed.
End Bounding.
