// The usual way to follow objects with the client library: informers, which cache them whole and report nothing.
import { get } from 'node:https';
import { json } from 'node:stream/consumers';
import { KubeConfig, makeInformer } from '@kubernetes/client-node';

const [kubeconfig, ...paths] = process.argv.slice(2);
const config = new KubeConfig();
config.loadFromFile(kubeconfig);

async function list(path) {
  const options = {};
  await config.applyToHTTPSOptions(options);
  const url = config.getCurrentCluster().server + path;
  return json(await new Promise((resolve, reject) => get(url, options, resolve).on('error', reject)));
}

for (const path of paths) {
  const informer = makeInformer(config, path, () => list(path));
  informer.on('update', ({ kind, spec }) => {
    if (kind === 'MachineSet') console.log(spec.template.spec.providerSpec.value.ami.id);
  });
  informer.on('error', (error) => {
    throw error;
  });
  await informer.start();
}
console.log('ready');
