// None reads past the place where it could start again, so no text takes more than linear time.
const CREDENTIALS = /\/\/(?:[^\s/]*@|[^\s/:@[]*:(?!\d+\/)(?:(?!\/\/)[^\s@"])*@)/g;
const CUT_OFF_BEFORE_THE_HOST = /\/\/[^\s/]*…$/;
const URL_OR_PATH = /\/[^\s"]*/g;
const BARE_QUERY = /\?[^\s"=?]*=[^\s"]*/g;

/** A config's URL is often signed, and provisioners log it whole. This drops credentials, queries and fragments. */
export const withoutSecrets = (text: string) =>
  text
    .replace(CREDENTIALS, '//')
    .replace(CUT_OFF_BEFORE_THE_HOST, '//…')
    .replace(URL_OR_PATH, (url) => url.replace(/([?#]).+/, '$1…'))
    .replace(BARE_QUERY, '?…');
