// The "Your review" tab: the questions, the sign-off, the study's draft and the review file.
{
  const MAX_URL_LENGTH = 8000; // GitHub rejects a longer URL.
  const DECISION_LABELS = {
    approved: "Approved",
    "change requested": "Change requested",
    withdrawn: "Withdrawn",
    closed: "Closed",
    reopened: "Reopened",
    agreed: "Agree",
    disagreed: "Disagree",
    signed: "Signed off",
  };
  let draft = null;
  let form = null;

  const showStatus = (text) => (findElement("#review-status").textContent = text);
  const getSignOffSubject = (dataset) => ({ dataset, kind: "sign_off", name: "" });
  const findEntry = (subject) => draft.entries.get(getSubjectKey(subject));
  const getQuestionSubject = (fieldset) => ({
    dataset: form.dataset.dataset,
    kind: "answer",
    name: findElement("legend", fieldset).textContent,
    topic: fieldset.dataset.topic,
  });

  /** Return the entries in the order of the site, each without its decision if that has lapsed. */
  function listEntries() {
    const questionKeys = findElements("fieldset", form).map(getQuestionSubject).map(getSubjectKey);
    const keys = new Set([...draft.subjects.keys(), ...questionKeys, ...draft.entries.keys()]);
    return [...keys]
      .map((key) => draft.entries.get(key))
      .filter(Boolean)
      .map((entry) => ({
        ...entry,
        decision: draft.getDraftDecision(entry),
        comment: entry.comment.trim(),
      }))
      .filter(({ decision, comment }) => decision || comment);
  }

  function getEntryLabel(entry) {
    if (entry.kind === "sign_off") return "The dataset";
    return draft.subjects.get(getSubjectKey(entry))?.label ?? entry.name;
  }

  function serializeEntry({ dataset, kind, name, topic, fingerprint, decision, comment }) {
    if (kind === "issue") return ["issues", { id: name, decision, comment }];
    if (kind === "sign_off") {
      const { revision } = draft.findDataset(dataset);
      return ["sign_offs", { dataset, revision, fingerprint, text: SIGN_OFF_TEXT }];
    }
    if (kind === "answer") {
      const agree = decision && decision === "agreed";
      return ["answers", { dataset, fingerprint, topic, question: name, agree, comment }];
    }
    return ["subjects", { dataset, kind, name, fingerprint, decision, comment }];
  }

  function getLocalDate() {
    const now = new Date();
    return new Date(now - now.getTimezoneOffset() * 60000).toISOString().slice(0, 10);
  }

  function serializeReview() {
    const { study, specsVersion, identity, datasets } = draft.index;
    const entries = listEntries();
    const datasetNames = new Set([form.dataset.dataset, ...entries.map(({ dataset }) => dataset)]);
    const rules = datasets.flatMap(({ name, rules }) => (datasetNames.has(name) ? rules : []));
    const lists = { subjects: [], issues: [], sign_offs: [], answers: [] };
    for (const [listName, item] of entries.map(serializeEntry)) lists[listName].push(item);
    return {
      format: "yamaa-docs-review",
      version: 2,
      study,
      specs_version: specsVersion,
      reviewer: draft.reviewer.trim(),
      date: getLocalDate(),
      draft_id: draft.registerSave(),
      ...lists,
      origin: { identity, rules },
    };
  }

  function saveReviewFile() {
    const review = serializeReview();
    const stem = `review-${review.study}-${review.reviewer}-${review.date}`;
    const name = `${stem.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-")}.json`;
    const file = new Blob([`${JSON.stringify(review, null, 2)}\n`], { type: "application/json" });
    createElement("a", { href: URL.createObjectURL(file), download: name }).click();
    return `Saved as ${name}. Send it to the programmer, who imports it with “yamaa-docs review import”.`;
  }

  const isPlainApproval = ({ decision, comment }) => decision === "approved" && !comment;

  function openDiscussion({ repository, category, dataset }) {
    const { study, specsVersion } = draft.index;
    const entries = listEntries().filter((entry) => [dataset, ""].includes(entry.dataset));
    const approvedLabels = entries.filter(isPlainApproval).map(getEntryLabel);
    const paragraphs = [
      `Review by ${draft.reviewer.trim()} on ${getLocalDate()}, of specs version ${specsVersion}.`,
      approvedLabels.length && `**Approved:** ${approvedLabels.join(", ")}`,
      ...entries
        .filter((entry) => !isPlainApproval(entry))
        .map((entry) => {
          const heading = `**${DECISION_LABELS[entry.decision] ?? "Comment"}:** ${getEntryLabel(entry)}`;
          return `${heading}\n${entry.comment && entry.comment.replace(/^/gm, "> ")}`;
        }),
    ];
    const body = paragraphs.filter(Boolean).join("\n\n");
    const query = new URLSearchParams({ category, title: `Review of ${dataset} (${study})`, body });
    const url = `${repository}/discussions/new?${query}`;
    if (url.length > MAX_URL_LENGTH)
      return `The review is too long for a link to GitHub. ${saveReviewFile()}`;
    open(url, "_blank", "noopener");
    return "GitHub opens in a new tab. The review is posted once you start the discussion there.";
  }

  function renderQuestion(fieldset) {
    const entry = findEntry(getQuestionSubject(fieldset));
    const decision = draft.getDraftDecision(entry);
    for (const choice of findElements("input", fieldset)) choice.checked = choice.value === decision;
    const field = findElement("textarea", fieldset);
    setFieldValue(field, entry?.comment ?? "");
    field.required = decision === "disagreed";
    field.placeholder = field.required ? "Why do you disagree?" : "Comment (optional)";
    field.setCustomValidity(field.required && !field.value.trim() ? "Say why you disagree." : "");
  }

  function createDatasetRow(dataset) {
    const progress = draft.countProgress([dataset]);
    const signOff = findEntry(getSignOffSubject(dataset.name));
    const lapsedCount = dataset.subjects.filter(({ key }) =>
      draft.hasLapsed(draft.entries.get(key)),
    ).length;
    const notes = [
      draft.getDraftDecision(signOff) && "Signed off in this draft",
      draft.hasLapsed(signOff) && "Changed since you signed off",
      lapsedCount && `${formatCount(lapsedCount, "row")} to decide again`,
    ];
    return createElement(
      "li",
      {},
      createElement("a", { href: dataset.url }, dataset.name),
      createProgressBar(progress),
      createElement("span", {}, formatProgress(progress)),
      createElement("small", {}, notes.filter(Boolean).join(" · ")),
    );
  }

  function createEntryItem(entry) {
    const key = getSubjectKey(entry);
    const url = draft.subjects.get(key)?.url;
    const label = [entry.dataset, getEntryLabel(entry)].filter(Boolean).join(" · ");
    const attributes = { type: "button", class: "button", "aria-label": `Remove: ${label}` };
    const removeButton = createElement("button", attributes, "Remove");
    removeButton.addEventListener("click", () => {
      draft.storeEntry(key, null);
      form.elements.reviewer.focus({ preventScroll: true });
    });
    return createElement(
      "li",
      {},
      createElement(
        "div",
        {},
        url ? createElement("a", { href: url }, label) : label,
        createElement("small", {}, DECISION_LABELS[entry.decision] ?? "Comment"),
        entry.comment && createElement("p", {}, entry.comment),
      ),
      removeButton,
    );
  }

  function renderForm() {
    const fieldsets = findElements("fieldset", form);
    const signOffSubject = getSignOffSubject(form.dataset.dataset);
    const subjects = [signOffSubject, ...fieldsets.map(getQuestionSubject)];
    fieldsets.forEach(renderQuestion);
    form.elements.signOff.checked = Boolean(draft.getDraftDecision(findEntry(signOffSubject)));
    findElement("#review-lapsed").hidden = !subjects.some((subject) =>
      draft.hasLapsed(findEntry(subject)),
    );
    setFieldValue(form.elements.reviewer, draft.reviewer);
    form.elements.reviewer.setCustomValidity(draft.reviewer.trim() ? "" : "Give your name.");
    findElement("#review-datasets").replaceChildren(...draft.index.datasets.map(createDatasetRow));
    const listedEntries = listEntries().filter(
      (entry) => !isPlainApproval(entry) && entry.kind !== "sign_off",
    );
    findElement("#review-entries").replaceChildren(...listedEntries.map(createEntryItem));
    showStatus(draft.isPersisted ? "" : STORAGE_WARNING);
  }

  function handleInput({ target }) {
    if (target.name === "reviewer") return draft.setReviewer(target.value);
    if (target.name === "signOff") {
      const decision = target.checked ? "signed" : null;
      return draft.updateEntry(getSignOffSubject(form.dataset.dataset), { decision });
    }
    const changes = { [target.matches("textarea") ? "comment" : "decision"]: target.value };
    draft.updateEntry(getQuestionSubject(target.closest("fieldset")), changes);
  }

  function handleSubmit(event) {
    event.preventDefault();
    const isDiscussion = event.submitter?.value === "discuss";
    showStatus(isDiscussion ? openDiscussion(form.dataset) : saveReviewFile());
  }

  async function initializeForm() {
    // Input before the draft has loaded would be overwritten.
    const controls = [...form.elements].filter((control) => !control.matches("fieldset"));
    for (const control of controls) control.disabled = true;
    try {
      draft = await loadReviewDraft();
    } catch (error) {
      return showStatus(error.message);
    }
    for (const control of controls) control.disabled = false;
    form.addEventListener("input", handleInput);
    form.addEventListener("submit", handleSubmit);
    document.addEventListener("draft-changed", () => form.closest(".open") && renderForm());
  }

  document.addEventListener("opened", async ({ target: panel }) => {
    if (!findElement("#review-form", panel)) return;
    if (!form) {
      form = findElement("#review-form");
      await initializeForm();
    }
    if (draft) renderForm();
  });

  // The site's only network request, made only if `site.giscus` is set.
  document.addEventListener("opened", ({ target: panel }) => {
    const thread = findElement(".giscus", panel);
    if (!thread || findElement("#giscus-script")) return;
    const script = createElement("script", {
      id: "giscus-script",
      src: "https://giscus.app/client.js",
      crossorigin: "anonymous",
    });
    const theme = html.dataset.theme ?? "preferred_color_scheme";
    Object.assign(script.dataset, { ...thread.dataset, mapping: "specific", strict: "1", theme });
    thread.after(script);
  });
}
