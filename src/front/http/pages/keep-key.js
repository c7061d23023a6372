// Stores a session's key in place of the same project's earlier one, and goes on to the page that was asked for.
{
  const { storage, key, next } = document.currentScript.dataset;
  const [project] = key.split('-');
  const others = (localStorage.getItem(storage) ?? '').split('.').filter((old) => old && !old.startsWith(project));
  localStorage.setItem(storage, [key, ...others].slice(0, 8).join('.'));
  location.replace(next);
}
