//! What English words in a column's name suggest about it. A name never decides alone: each rule
//! also needs the pattern in the values.
//!
//! An entry that ends in `*` is a stem, which may start or end a longer word, as in `survtime`.

/// Marks of a value from an earlier period.
pub const PAST: &str = "lag lags lagged prev previous prior last past yesterday before earlier ago \
    pre baseline initial old former hist historic historical history roll rolling trailing moving \
    ma sma ema ewma tm ly shift shifted start starting opening";

/// What is fixed or intended beforehand.
pub const PLANNED: &str = "sched* plan planned expect* forecast* budget* quoted asking due promis* \
    request* assign* entry enrol* base init birth* born";

/// Traits of a subject and terms of a design.
pub const TRAITS: &str = "age sex gender male female race ethnic* educ* married marital region \
    state country city treat* trt arm dose type year month season height width length size area";

/// Words that place a value after the event.
pub const AFTERWARDS: &str = "outcome* result* final* after post* actual* eventual* subsequent \
    next future later end ended exit* realised realized follow* reason* cause verdict* decision* \
    disposition* resol* closed discharg* settle* refund* repaid paid recover* status";

/// Events that end a case, in medicine, engineering, credit, commerce, law and education.
pub const EVENTS: &str = "death* dead died die dies dth deceased alive surv* mortal* fatal* kill* \
    event* cens censor* status fustat relaps* recur* remiss* progress* metast* readm* cure cured fail* \
    default* delinq* bankrupt* foreclos* chargeoff churn* attrit* cancel* quit dropout arrest* \
    recid* convict* graduat* outcome*";

/// Consequences, verdicts, rewards, and what a fitted model puts out.
pub const CONSEQUENCES: &str = "injur* sever* casualt* damage* complic* respon* improv* success* \
    win wins won winn* loss losses lost lose champ* playoff* medal* award* prize* rank* finish* \
    score* points pts margin grade* rating* pass passed admit* accept* reject* approv* denied \
    sentenc* acquit* claim* payout* renew* converted conversion* sold sales revenue* profit* gross earn* vote* \
    elected views clicks likes engag* impress* reach pred predict* fitted resid* prob probability \
    estimat*";

/// A quantity that compares two others.
pub const RELATIVE: &str =
    "pct perc* prop rate ratio* per share change diff* delta margin gain growth";

/// How long a case lasted, or when it ended.
pub const DURATIONS: &str = "time* dur durat* elapsed follow* fu surv* stay los until days weeks \
    months tte stop spell tenure lifetime os pfs dfs rfs";

/// Words that say how a target is coded, and not what it is.
pub const FILLERS: &str = "is has was did of the in to per flag value class label target type \
    total num number log mean avg rate pct";

/// What a column identifies, measures or times.
pub const KEYS: &str = "id ids uid uuid guid pid sid identifier rowname rownames rowid unnamed idx \
    serial";
pub const KEY_ENDINGS: &str = "key no nr nbr num number code index idx ref serial";
pub const ENTITIES: &str = "patient subject subj participant person individual respondent child \
    student pupil customer cust client user member employee player speaker household hh family \
    firm company account device machine animal mouse rat litter school hospital clinic store \
    session entity tree plant";
pub const RECORDS: &str = "row record obs case order sample item transaction invoice";
pub const MEASURES: &str = "age count counts n total size dose height weight length depth distance \
    rank score amount price cost income temp temperature speed level quantity qty per";
pub const CLOCKS: &str = "t time year yr month week day date datetime timestamp period quarter \
    step hour minute wave";
pub const YEARS: &str = "year yr season";
pub const DATES: &str = "date datetime timestamp";
pub const AHEAD: &str = "lead next future forward fwd ahead centred centered tomorrow";
/// A date that describes the row's subject, rather than when the row happened.
pub const BIRTHS: &str = "birth birthday birthdate dob born built founded expiry";

/// Whether `word`, in lower case, is in one of these lists.
pub fn among(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| match entry.strip_suffix('*') {
        Some(stem) => word.starts_with(stem) || word.ends_with(stem),
        None => word == entry,
    })
}
