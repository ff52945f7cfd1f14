if (!window.fsmetricsListens) {
    window.fsmetricsListens = true;

    // On a phone the sidebar covers the page, and Streamlit closes it only after its own links.
    document.addEventListener('click', ({target}) => {
        if (matchMedia('(max-width: 767px)').matches && target.closest('[data-testid=stSidebar] a')) {
            document.querySelector('[data-testid=stSidebarCollapseButton] button').click();
        }
    });

    // An uploader is replaced once its file is saved, and would take the keyboard's focus with it.
    document.addEventListener('change', ({target}) => {
        const uploaders = () => [...document.querySelectorAll('[data-testid=stFileUploader]')];
        const used = target.closest('[data-testid=stFileUploader]');
        const place = uploaders().indexOf(used);
        if (!used) return;
        const watcher = new MutationObserver(() => {
            const button = !used.isConnected && uploaders()[place]?.querySelector('button');
            if (!button) return;
            if (document.activeElement === document.body) button.focus({preventScroll: true});
            watcher.disconnect();
        });
        watcher.observe(document.body, {childList: true, subtree: true});
    }, true);
}
