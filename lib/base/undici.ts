// For `import()`. undici is CommonJS, so in the bundle an `import('undici')` would have none of these names.
export { EnvHttpProxyAgent, fetch } from 'undici';
