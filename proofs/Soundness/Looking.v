(** What a head that looks back does not need of the earlier rows. *)
From Attest Require Export Soundness.Stepper Checker.Memory.
Open Scope Z_scope.

Local Notation head := Head.head.

Section Looking.
  Context {T : Type} (C : calculator T) (n : network) (h : head) (Back : head_looks_back h = true).
  Context (blanks : list (row T)) (Blanks : all_blank blanks).
  Local Notation looks := (look (attend C (nodes n) h) blanks).

  Lemma keys_and_values_agree (own : list (list T)) : agree h (keys_and_values h own) own.
  Proof.
    intros k Read. unfold keys_and_values. set (part := fun k : nat => _).
    destruct (Nat.lt_ge_cases k (length own)); [|now rewrite !nth_overflow by now rewrite ?map_length, ?seq_length].
    rewrite (nth_indep _ [] (part O)), map_nth, seq_nth by now rewrite ?map_length, ?seq_length.
    unfold part. replace (existsb _ _) with true; [reflexivity|].
    symmetry. apply existsb_exists. exists k. now rewrite Nat.eqb_refl.
  Qed.

  Lemma look_agrees past past' own : Forall2 (agree h) past past' -> looks past own = looks past' own.
  Proof.
    intros Agree. unfold look at 1. rewrite rev_append_rev.
    apply (attend_by_age C n h Back (Row 1 0 own)); [reflexivity|exact Blanks|]. cbn [vectors].
    apply (Forall2_cons own own) in Agree; [|easy]. generalize 0 at 2 3.
    induction Agree; intros age; constructor; [now repeat split|auto].
  Qed.

  Lemma window_ends width own : head_mask h = Window width -> forall (past : memory T) age, width <= age ->
    seen_by h (Row 1 0 own) (rev (aged age past)) = [].
  Proof.
    intros Mask. unfold seen_by. induction past as [|v past IH]; intros age Old; [reflexivity|].
    cbn [aged rev]. rewrite filter_app, IH, Mask by lia. unfold sees. cbn [filter position].
    replace (_ <? width) with false by lia. now rewrite Bool.andb_false_r.
  Qed.

  Lemma look_in_window width newer past own : head_mask h = Window width ->
    looks (newer ++ first_few (width - 1) past) own = looks (newer ++ past) own.
  Proof.
    intros Mask. unfold look. rewrite !rev_append_rev. apply (attend_seen C n h Back).
    assert (Split : forall l m, seen_by h (Row 1 0 own) (l ++ m) =
                      seen_by h (Row 1 0 own) l ++ seen_by h (Row 1 0 own) m) by apply filter_app.
    cbn [aged rev]. rewrite !Split. do 2 f_equal.
    assert (Age : 1 <= 0 + 1) by lia. revert Age. generalize (0 + 1).
    induction newer as [|v newer IH]; intros age Age; cbn [app aged rev].
    - assert (Far : width <= age + (width - 1)) by lia. clear Age. revert age Far. generalize (width - 1).
      induction past as [|v past IH]; intros count age Far; [reflexivity|]. cbn [first_few].
      destruct (Z.ltb_spec 0 count); [|now rewrite !(window_ends _ _ Mask) by lia].
      cbn [aged rev]. now rewrite !Split, IH by lia.
    - now rewrite !Split, IH by lia.
  Qed.

  Lemma look_by_cells own : is_ageless h = true -> exists cell_of others width, forall past, past <> [] ->
    looks past own = weigh C (head_selection h) width (map cell_of (rev past) ++ others).
  Proof.
    intros Ageless. set (me := Row 1 0 own).
    assert (Facts : (forall age v, 0 < age -> sees (head_mask h) me (Row 1 (- age) v) = true) /\
                    length (keys h) = 1%nat /\ age_bias h = []).
    { unfold is_ageless in Ageless.
      destruct (head_mask h), (keys h) as [|? [|]], (age_bias h); try discriminate.
      all: repeat split; intros; unfold sees, is_blank, me; cbn [token position]; lia. }
    destruct Facts as (Sees & One & NoBias).
    set (cell_of := fun r => cell C (nodes n) h me [r]). set (earlier := @Row T 1 (-1)).
    exists (fun v => cell_of (earlier v)), (map cell_of (seen_by h me (me :: blanks))),
      (length (vector me (hd O (values h)))).
    intros past Some. unfold look. fold me.
    assert (All : seen_by h me (map earlier (rev past)) = map earlier (rev past)).
    { unfold seen_by. induction (rev past); [reflexivity|]. cbn [map filter].
      unfold earlier at 1. rewrite (Sees 1) by lia. now f_equal. }
    rewrite (attend_alike C n h Back me me _ (map earlier (rev past) ++ me :: blanks)); try reflexivity.
    - unfold attend. rewrite (proj1 (looks_back_means h Back)), One, filter_app.
      fold (seen_by h me (map earlier (rev past))) (seen_by h me (me :: blanks)).
      rewrite All, <- (map_map earlier cell_of), <- map_app.
      destruct (map earlier (rev past) ++ _) as [|r rest] eqn:E.
      + destruct past; [easy|]. apply (f_equal (@length _)) in E.
        rewrite app_length, map_length, rev_length in E. discriminate.
      + f_equal. generalize (r :: rest). intros l. induction l; [reflexivity|]. simpl. now f_equal.
    - cbn [aged rev_append]. rewrite rev_append_rev. unfold seen_by in *. rewrite !filter_app, All.
      apply Forall2_app; [|apply Forall2_same; now repeat split]. clear All Some.
      assert (Age : 0 < 0 + 1) by lia. revert Age. generalize (0 + 1).
      induction past as [|v past IH]; intros age Age; [constructor|]. cbn [aged rev].
      rewrite filter_app, map_app. apply Forall2_app; [apply IH; lia|]. cbn [filter map].
      rewrite Sees by easy. repeat constructor. easy.
  Qed.
End Looking.
