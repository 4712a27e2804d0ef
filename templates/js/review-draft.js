// The review draft of a study. Each entry has its own storage key, so that a write in one browser
// tab never overwrites another tab's write to a different entry.
// Event: `draft-changed` on the document, with the entry's key as detail, or null for all entries.

const SIGN_OFF_TEXT = "Signed";
const STORAGE_WARNING = "This browser does not keep drafts, so save before you leave the page.";

let receiveReviewIndex = null; // The callback that assets/review-index.js invokes.
let reviewDraftPromise = null;

const getSubjectKey = ({ dataset, kind, name }) => JSON.stringify([dataset, kind, name]);

class ReviewDraft {
  /** By subject key: {dataset, kind, name, fingerprint, decision, comment, savedIn}. */
  entries = new Map();
  subjects = new Map();
  reviewer = readStorage("reviewer") ?? "";
  isPersisted = true;
  #prefix;
  #identifier = null;

  /** `index` is what writers/site/review_index.py packs. */
  constructor(index) {
    this.index = index;
    this.#prefix = `review-draft:${JSON.stringify([html.dataset.study, this.#identifyStudy()])}:`;
    for (const dataset of index.datasets) {
      for (const subject of dataset.subjects) {
        subject.key = getSubjectKey(subject);
        subject.url = `${dataset.url}#${subject.anchor}`;
        this.subjects.set(subject.key, subject);
      }
    }
    this.#loadEntries();
    for (const dataset of index.datasets) this.#migrateVersion1Draft(dataset);
    this.#removeImportedEntries();
    addEventListener("storage", (event) => this.#handleStorageEvent(event));
    // A page in the back/forward cache receives no storage events.
    addEventListener("pageshow", (event) => event.persisted && this.#loadEntries());
  }

  findDataset(name) {
    return this.index.datasets.find((dataset) => dataset.name === name);
  }

  /** Return the current fingerprint of `subject`, or undefined if the site no longer has it. */
  getFingerprint(subject) {
    const isAboutDataset = subject.kind === "answer" || subject.kind === "sign_off";
    if (isAboutDataset) return this.findDataset(subject.dataset)?.fingerprint;
    return this.subjects.get(getSubjectKey(subject))?.fingerprint;
  }

  /** Return whether `entry` has a decision on an earlier version of its subject. */
  hasLapsed(entry) {
    if (!entry?.decision || entry.version1SpecsVersion === this.index.specsVersion) return false;
    return entry.fingerprint !== this.getFingerprint(entry);
  }

  getDraftDecision(entry) {
    return this.hasLapsed(entry) ? null : (entry?.decision ?? null);
  }

  isReviewer(name) {
    return name.toLowerCase() === this.reviewer.trim().toLowerCase();
  }

  /** Return this reviewer's imported decision on `subject`, or null. */
  getRecordedDecision(subject) {
    return subject.decisions?.findLast(([name]) => this.isReviewer(name))?.[1] ?? null;
  }

  /** Return this reviewer's decision on `subject`: the draft's, or else the imported one. */
  getDecision(subject) {
    const decision = this.getDraftDecision(this.entries.get(subject.key));
    return decision === "withdrawn" ? null : (decision ?? this.getRecordedDecision(subject));
  }

  countProgress(datasets) {
    const subjects = datasets.flatMap((dataset) => dataset.subjects).filter((s) => s.isCounted);
    const decidedCount = subjects.filter((subject) => this.getDecision(subject)).length;
    return { decidedCount, totalCount: subjects.length };
  }

  /** Merge `changes`, a decision or a comment, into the entry of `subject`. */
  updateEntry({ dataset, kind, name, topic }, changes) {
    const key = getSubjectKey({ dataset, kind, name });
    const entry = { dataset, kind, name, topic, comment: "", ...this.entries.get(key) };
    // Editing only the comment must not renew a lapsed decision.
    if ("decision" in changes || !entry.decision) {
      entry.fingerprint = this.getFingerprint(entry);
      delete entry.version1SpecsVersion;
    }
    Object.assign(entry, changes);
    this.storeEntry(key, entry.decision || entry.comment ? entry : null);
  }

  /** Store `entry` under `key`; null removes it. */
  storeEntry(key, entry) {
    this.#write(`entry:${key}`, entry);
    this.#setEntry(key, entry);
  }

  setReviewer(name) {
    this.reviewer = name;
    writeStorage("reviewer", name);
    this.#notify(null);
  }

  /** Return the `draft_id` for a review file, and record it in each entry. */
  registerSave() {
    let identifier = readStorage(`${this.#prefix}id`) ?? this.#identifier;
    if (identifier?.digest !== this.index.digest) {
      const id = `site-${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`;
      identifier = { id, digest: this.index.digest };
    }
    this.#identifier = identifier;
    this.#write("id", identifier);
    for (const [key, entry] of this.entries) {
      entry.savedIn = [...new Set([...(entry.savedIn ?? []), identifier.id])];
      this.#write(`entry:${key}`, entry);
    }
    return identifier.id;
  }

  /** All file: pages can share one storage, so a name without an identifier is not unique. */
  #identifyStudy() {
    const { project_id, project_name, studyid_values } = this.index.identity;
    const studyId = studyid_values.join() || new URL(".", location.href).pathname;
    return project_id || project_name || [this.index.study, studyId];
  }

  #write(name, value) {
    if (!writeStorage(this.#prefix + name, value)) this.isPersisted = false;
  }

  #notify(key) {
    document.dispatchEvent(new CustomEvent("draft-changed", { detail: key }));
  }

  #setEntry(key, entry) {
    if (entry) this.entries.set(key, entry);
    else this.entries.delete(key);
    this.#notify(key);
  }

  #loadEntries() {
    if (!this.isPersisted) return;
    const entries = listStorageKeys(`${this.#prefix}entry:`).map(readStorage).filter(Boolean);
    this.entries = new Map(entries.map((entry) => [getSubjectKey(entry), entry]));
    this.reviewer = readStorage("reviewer") ?? this.reviewer;
    this.#notify(null);
  }

  #handleStorageEvent({ key }) {
    const entryPrefix = `${STORAGE_PREFIX}${this.#prefix}entry:`;
    if (key?.startsWith(entryPrefix)) {
      this.#setEntry(key.slice(entryPrefix.length), readStorage(key.slice(STORAGE_PREFIX.length)));
    } else if (key === null || key === `${STORAGE_PREFIX}reviewer`) {
      this.#loadEntries();
    }
  }

  /** Copy the draft that release 0.1 stored for `dataset`, once. */
  #migrateVersion1Draft({ name: dataset }) {
    const draft = readStorage(
      `review:${JSON.stringify([html.dataset.study, this.index.study, dataset])}`,
    );
    if (!draft || readStorage(`${this.#prefix}migrated:${dataset}`)) return;
    for (const { topic, question, agree, comment } of draft.answers) {
      const decision = { true: "agreed", false: "disagreed" }[agree] ?? null;
      const entry = { dataset, kind: "answer", name: question, topic, decision, comment };
      // A version 1 fingerprint cannot be compared here; the import compares it.
      entry.fingerprint = draft.fingerprint;
      entry.version1SpecsVersion = draft.specs_version;
      const key = getSubjectKey(entry);
      if ((decision || comment) && !this.entries.has(key)) this.storeEntry(key, entry);
    }
    if (!this.reviewer) this.setReviewer(draft.reviewer);
    if (this.isPersisted) this.#write(`migrated:${dataset}`, true);
  }

  #removeImportedEntries() {
    // A later file with the same `draft_id` would withdraw the entries that are removed here.
    if (readStorage(`${this.#prefix}id`)?.digest !== this.index.digest) this.#write("id", null);
    const imported = new Set(this.index.importedChecksums);
    const isImported = (entry, draftId) =>
      this.#listChecksums(entry, draftId).every((checksum) => imported.has(checksum));
    for (const [key, entry] of this.entries) {
      if (entry.savedIn?.some((draftId) => isImported(entry, draftId))) this.storeEntry(key, null);
    }
  }

  /** Return the checksums of what an import stores for `entry`: see review_index.py. */
  #listChecksums({ dataset, kind, name, decision, comment }, draftId) {
    const text = comment.trim();
    let records = [decision && [decision, ""], text && ["comment", text]].filter(Boolean);
    if (kind === "answer") records = [[decision ?? "comment", text]];
    if (kind === "sign_off") records = [["signed", SIGN_OFF_TEXT]];
    return records.map((record) =>
      computeCrc32([draftId, dataset, name, ...record].join("\0")),
    );
  }
}

// SubtleCrypto is not available to a site that is served over plain HTTP.
function computeCrc32(text) {
  let crc = -1;
  for (const byte of new TextEncoder().encode(text)) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

/** Load the draft of the page's study. Reject if the index is missing or is of another build. */
function loadReviewDraft() {
  reviewDraftPromise ??= new Promise((resolve, reject) => {
    const { dataset, fingerprint } = findElement("#review-form").dataset;
    receiveReviewIndex = (index) => {
      const isSameBuild = index.datasets.some(
        (other) => other.name === dataset && other.fingerprint === fingerprint,
      );
      // Otherwise a decision would be stored with the fingerprint of a rule that is not displayed.
      if (isSameBuild) resolve(new ReviewDraft(index));
      else reject(new Error("The site has been rebuilt. Reload this page to review it."));
    };
    const script = createElement("script", { src: `assets/review-index.js?${Date.now()}` });
    script.onerror = () => reject(new Error("The file assets/review-index.js could not be loaded."));
    document.head.append(script);
  });
  return reviewDraftPromise;
}

const formatProgress = ({ decidedCount, totalCount }) =>
  `${decidedCount.toLocaleString("en")} of ${totalCount.toLocaleString("en")}`;

function createProgressBar({ decidedCount, totalCount }) {
  return createElement("progress", { value: decidedCount, max: totalCount, "aria-hidden": true });
}

/** Assigning an equal value could move the caret. */
function setFieldValue(field, value) {
  if (field.value !== value) field.value = value;
}
